package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.plans.ObstacleText;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import org.jspecify.annotations.Nullable;

/**
 * Converts an {@link Offer} to the JSON that the plugin shows. If the JSON has one choice and no question, the plugin
 * takes that choice without asking the user.
 */
final class OfferReply {
    private OfferReply() {}

    /**
     * Returns the JSON. {@code resetsAt} is when the host's limit resets, formatted for the user, or null if unknown.
     */
    static ObjectNode of(Offer offer, @Nullable String resetsAt) {
        ObjectNode reply = Json.object();
        ArrayNode choices = reply.putArray("choices");
        if (offer instanceof Offer.NobodyCan nobody) {
            reply.put(
                    "note",
                    "No other agent can carry on: " + Excerpts.oneLine(ObstacleText.inFull(nobody.obstacle()), 500));
        } else if (offer instanceof Offer.CarryOn agreed) {
            choices.add(choice(agreed.agent(), agreed.to(), agreed.access()));
        } else if (offer instanceof Offer.Ask ask) {
            ask.choices().forEach(access -> choices.add(choice(ask.agent(), ask.to(), access)));
            reply.put("question", question(ask, resetsAt));
        }
        return offer instanceof Offer.NotALimit ? reply : reply.put("isLimit", true);
    }

    private static ObjectNode choice(Descriptor agent, Target to, Access access) {
        return Json.object()
                .put("label", "Carry on in " + agent.title() + (access.mayWrite() ? ", with edits" : ", read-only"))
                .put("agent", to.toString())
                .put("write", access.mayWrite());
    }

    private static String question(Offer.Ask ask, @Nullable String resetsAt) {
        return ask.host().title() + " is at its usage limit" + (resetsAt == null ? "" : " until " + resetsAt)
                + ". If you carry on, this conversation and your uncommitted changes go to "
                + ask.agent().title() + "."
                + (ask.choices().contains(Access.FULL) ? " With edits, it may run any command as you." : "")
                + " Carry on?";
    }
}
