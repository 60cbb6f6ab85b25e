package dev.agentbridge.cli.plugin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.handoff.ApprovedPlan;
import dev.agentbridge.core.handoff.EarlyOffer;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.core.plans.ObstacleText;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Words an {@link EarlyOffer} as the JSON that the plugin shows. If that has a choice and no question, the plugin takes
 * the choice without asking the user.
 */
final class EarlyOfferReply {
    private final Function<Instant, String> localTime;

    EarlyOfferReply(Function<Instant, String> localTime) {
        this.localTime = localTime;
    }

    ObjectNode ofPlan(EarlyOffer offer, ApprovedPlan plan) {
        ObjectNode reply = choices(offer);
        plan.check().ifPresent(check -> reply.put("check", check));
        obstacle(offer).ifPresent(why -> reply.put("note", "No other agent can build this plan. " + why));
        if (!(offer instanceof EarlyOffer.Ask ask)) {
            return reply;
        }
        String host = ask.host().title();
        List<String> sentences = new ArrayList<>();
        sentences.add("Another agent can build this plan, and " + host + " then only reviews the result.");
        sentences.addAll(OfferText.rooms(ask.takers()));
        sentences.add(
                "The plan, this conversation and your code would go to " + OfferText.recipient(ask.takers()) + ".");
        OfferText.successors(ask.takers()).ifPresent(sentences::add);
        sentences.add("It builds with edits, which means that it may run any command as you, without asking.");
        plan.check().ifPresent(check -> sentences.add("Its work is checked with: " + check + "."));
        sentences.add("Who builds it?");
        return reply.put("question", String.join(" ", sentences));
    }

    ObjectNode ofSubagent(EarlyOffer offer) {
        ObjectNode reply = choices(offer);
        if (!(offer instanceof EarlyOffer.Ask ask)) {
            return reply;
        }
        List<String> sentences = new ArrayList<>();
        sentences.add(ask.host().title() + "'s cap is running out before its reset. Another agent can answer for the"
                + " subagents that only read, for the rest of this conversation.");
        sentences.addAll(OfferText.rooms(ask.takers()));
        sentences.add("Their tasks and your code would go to " + OfferText.recipient(ask.takers()) + ", read-only.");
        sentences.add("Who answers them?");
        return reply.put("question", String.join(" ", sentences));
    }

    /** Says why work stays with the host although the user wants it done elsewhere. */
    Optional<String> obstacle(EarlyOffer offer) {
        if (offer instanceof EarlyOffer.NobodyCan nobody) {
            return Optional.of(Vocabulary.SLASH_COMMANDS.of(ObstacleText.ofEach(nobody.others(), localTime)));
        }
        return offer instanceof EarlyOffer.Unfit unfit
                ? Optional.of(Excerpts.oneLine(
                        Vocabulary.SLASH_COMMANDS.of(unfit.refusal().getMessage()), 500))
                : Optional.empty();
    }

    private static ObjectNode choices(EarlyOffer offer) {
        List<Offer.Taker> takers = offer instanceof EarlyOffer.Ask ask
                ? ask.takers()
                : offer instanceof EarlyOffer.Go go ? List.of(go.taker()) : List.of();
        ObjectNode reply = Json.object();
        ArrayNode choices = reply.putArray("choices");
        takers.forEach(taker -> choices.addObject()
                .put("title", OfferText.title(taker))
                .put("agent", taker.to().toString()));
        return reply;
    }
}
