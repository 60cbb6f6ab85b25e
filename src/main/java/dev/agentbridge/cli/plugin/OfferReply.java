package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Access;

/**
 * Converts an {@link Offer} to the JSON that the plugin shows. If the JSON has one choice and no question, the plugin
 * takes that choice without asking the user.
 */
final class OfferReply {
    private OfferReply() {}

    static ObjectNode of(Offer offer, OfferText words) {
        ObjectNode reply = Json.object();
        ArrayNode choices = reply.putArray("choices");
        words.note(offer).ifPresent(note -> reply.put("note", note));
        if (offer instanceof Offer.CarryOn agreed && agreed.taker().backAt() == null) {
            choices.add(choice(agreed.taker(), agreed.access(), words));
        } else if (offer instanceof Offer.Ask ask && ask.takers().get(0).backAt() == null) {
            ask.takers()
                    .forEach(taker -> taker.accesses().forEach(access -> choices.add(choice(taker, access, words))));
            reply.put("question", words.question(ask));
        }
        return offer instanceof Offer.NotALimit ? reply : reply.put("isLimit", true);
    }

    private static ObjectNode choice(Offer.Taker taker, Access access, OfferText words) {
        return Json.object()
                .put("label", words.label(taker, access))
                .put("agent", taker.to().toString())
                .put("write", access.mayWrite());
    }
}
