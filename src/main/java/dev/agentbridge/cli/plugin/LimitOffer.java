package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides what a conversation is offered at its usage limit. A lone choice with no question is taken unasked. */
record LimitOffer(Invocation invocation, HandOffs handOffs, UserConversation conversation, PluginRequest request) {
    static ObjectNode none() {
        ObjectNode offer = Json.object();
        offer.putArray("choices");
        return offer;
    }

    ObjectNode make() {
        Rules.OnCap onCap = handOffs.settings().onCap();
        if (onCap == Rules.OnCap.OFF || !request.prompted()) {
            return none();
        }
        Target to = handOffs.taker(
                conversation.host().name(),
                target -> allows(target, Access.FULL)
                        ? Optional.empty()
                        : handOffs.objection(conversation, target, Access.READ));
        if (conversation.collected().rows() == 0) {
            throw new Refusal("This conversation is not saved to a file.");
        }

        boolean agreed = to.agent()
                .equals(Target.parse(Objects.toString(request.agent(), "")).agent());
        boolean asks = onCap == Rules.OnCap.ASK && !agreed;
        List<Access> wanted = asks || onCap == Rules.OnCap.WRITE || (agreed && request.write())
                ? List.of(Access.FULL, Access.READ)
                : List.of(Access.READ);
        List<Access> usable =
                wanted.stream().filter(access -> allows(to, access)).toList();
        if (usable.isEmpty()) {
            throw handOffs.objection(conversation, to, Access.READ).orElseThrow();
        }
        String name = handOffs.title(to.agent());
        ObjectNode offer = none();
        for (Access access : asks ? usable : usable.subList(0, 1)) {
            offer.withArrayProperty("choices")
                    .addObject()
                    .put("label", "Carry on in " + name + (access.mayWrite() ? ", with edits" : ", read-only"))
                    .put("agent", to.toString())
                    .put("write", access.mayWrite());
        }
        return asks ? offer.put("question", question(name, usable.contains(Access.FULL))) : offer;
    }

    private String question(String name, boolean mayWrite) {
        return conversation.host().title() + " is at its usage limit"
                + (request.resetsAt() == null ? "" : " until " + invocation.localTime(request.resetsAt()))
                + ". If you carry on, this conversation and your uncommitted changes go to " + name + "."
                + (mayWrite ? " With edits, it may run any command as you." : "") + " Carry on?";
    }

    private boolean allows(Target to, Access access) {
        return handOffs.objection(conversation, to, access).isEmpty();
    }
}
