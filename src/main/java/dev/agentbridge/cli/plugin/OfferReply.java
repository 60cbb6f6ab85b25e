package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.handoff.FailedTurn;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Vocabulary;
import java.time.Instant;
import java.util.Comparator;
import java.util.function.Function;

/**
 * Converts an {@link Offer} to the JSON that the plugin shows. If the JSON has one choice and no question, the plugin
 * takes that choice without asking the user.
 */
final class OfferReply {
    private OfferReply() {}

    /**
     * Returns the JSON.
     *
     * @param localTime formats a time for the user
     */
    static ObjectNode of(Offer offer, PluginRequest request, Function<Instant, String> localTime) {
        OfferText words = new OfferText(localTime);
        ObjectNode reply = Json.object()
                .put("isLimit", !(offer instanceof Offer.NotALimit))
                .put("isOff", offer instanceof Offer.Nothing);
        ArrayNode choices = reply.putArray("choices");
        Instant resetsAt = request.resetsAt();
        if (offer instanceof Offer.CarryOn agreed) {
            if (agreed.taker().backAt() != null && !request.mayWait()) {
                return reply;
            }
            choices.add(choice(agreed.taker(), agreed.access(), words));
        } else if (offer instanceof Offer.Ask ask) {
            for (Offer.Taker taker : ask.takers()) {
                taker.accesses().forEach(access -> choices.add(choice(taker, access, words)));
            }
            reply.put("question", words.question(ask));
            resetsAt = ask.resetsAt();
        } else if (offer instanceof Offer.HostIsBackFirst) {
            reply.put("waitsForHost", request.cause() == FailedTurn.Cause.PAID && request.mayWait());
        } else if (offer instanceof Offer.NobodyCan nobody) {
            nobody.others().stream()
                    .flatMap(other -> other.obstacle().endsAt().stream())
                    .min(Comparator.naturalOrder())
                    .ifPresent(time -> reply.put("othersBackAt", time.toString()));
        }
        words.note(offer).ifPresent(note -> reply.put("note", Vocabulary.SLASH_COMMANDS.of(note)));
        return resetsAt == null
                ? reply
                : reply.put("resetsAt", resetsAt.toString()).put("resetTime", localTime.apply(resetsAt));
    }

    private static ObjectNode choice(Offer.Taker taker, Access access, OfferText words) {
        ObjectNode choice = Json.object()
                .put("label", words.label(taker, access))
                .put("title", OfferText.title(taker))
                .put("agent", taker.to().toString())
                .put("write", access.mayWrite());
        return taker.backAt() == null
                ? choice
                : choice.put("backAt", taker.backAt().toString());
    }
}
