package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.plans.ObstacleText;
import dev.agentbridge.model.Access;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The words for an {@link Offer} that every host shows. */
public final class OfferText {
    private final Function<Instant, String> timeFormat;

    /** {@code timeFormat} formats a time for the user. */
    public OfferText(Function<Instant, String> timeFormat) {
        this.timeFormat = timeFormat;
    }

    /** Returns the question, which says what happened, what each answer sends to whom, and each plan's room. */
    public String question(Offer.Ask ask) {
        List<Offer.Taker> takers = ask.takers();
        Offer.Taker first = takers.get(0);
        List<String> sentences = new ArrayList<>(List.of(situation(ask)));
        if (first.backAt() != null) {
            sentences.add("Your other plans have no room either, and " + title(first) + " is back first, at "
                    + timeFormat.apply(first.backAt()) + ".");
        } else {
            sentences.addAll(rooms(takers));
        }
        sentences.add(
                "If you carry on, this conversation and your uncommitted changes go to " + recipient(takers) + ".");
        successors(takers).ifPresent(sentences::add);
        if (takers.stream().anyMatch(taker -> taker.accesses().contains(Access.FULL))) {
            sentences.add("With edits, it may run any command as you.");
        }
        sentences.add(first.backAt() == null ? "Carry on?" : "Carry on there by itself at that time?");
        return String.join(" ", sentences);
    }

    /** Returns a sentence on each plan's room, where that helps the user to choose. */
    public static List<String> rooms(List<Offer.Taker> takers) {
        return takers.stream()
                .filter(taker -> takers.size() > 1 || !taker.caps().isEmpty())
                .map(taker -> title(taker) + ": " + room(taker) + ".")
                .toList();
    }

    /** Names who gets the work if the user says yes. */
    public static String recipient(List<Offer.Taker> takers) {
        return takers.size() == 1 ? title(takers.get(0)) : "the one that you choose";
    }

    /** Returns the sentence which says that the work may go on to another plan, if it may. */
    public static Optional<String> successors(List<Offer.Taker> takers) {
        if (takers.stream().allMatch(taker -> taker.successors().isEmpty())) {
            return Optional.empty();
        }
        // With several to choose from, who comes next depends on the answer.
        List<String> next =
                takers.get(0).successors().stream().map(Descriptor::title).toList();
        return Optional.of("If that runs out, the next on your list goes on"
                + (takers.size() == 1 ? " (" + Excerpts.listed(next, "or") + ")." : "."));
    }

    /** Returns the name of one answer to the question. */
    public String label(Offer.Taker taker, Access access) {
        return "Carry on in " + title(taker) + (taker.backAt() == null ? "" : " at " + timeFormat.apply(taker.backAt()))
                + ", " + rights(access);
    }

    /** Says what an agent may do with the conversation's files. The question and the reply's heading use the same words. */
    public static String rights(Access access) {
        return access.mayWrite() ? "with edits" : "read-only";
    }

    /** Returns the agent's name, with its account if that has one. */
    public static String title(Offer.Taker taker) {
        return taker.agent().title()
                + (taker.account().name() == null ? "" : " (" + taker.account().name() + ")");
    }

    /** Says how much room a plan has, in words that can follow its name and a colon. */
    private static String room(Offer.Taker taker) {
        if (taker.caps().isEmpty()) {
            return taker.agent().has(Descriptor.Trait.REPORTS_CAPS)
                    ? "no known limit, usage unknown"
                    : "no known limit, usage not reported";
        }
        return taker.caps().stream()
                .map(cap -> Math.max(0, 100 - cap.percentUsed()) + "% of its " + Excerpts.oneLine(cap.title(), 40)
                        + " cap left")
                .collect(Collectors.joining(", "));
    }

    /** Returns what to tell the user when there is no question and no agent carries on at once. */
    public Optional<String> note(Offer offer) {
        if (offer instanceof Offer.Broken broken) {
            return Optional.of("No other agent can carry on: "
                    + Excerpts.oneLine(broken.refusal().getMessage(), 500));
        } else if (offer instanceof Offer.NobodyCan nobody) {
            return Optional.of("No other agent can carry on: " + ObstacleText.ofEach(nobody.others(), timeFormat));
        } else if (offer instanceof Offer.HostIsBackFirst own) {
            return Optional.of("No plan has room. " + own.host().title() + " is back first, at "
                    + timeFormat.apply(own.at()) + ". " + ObstacleText.ofEach(own.others(), timeFormat));
        } else if (offer instanceof Offer.CarryOn agreed && agreed.taker().backAt() != null) {
            return Optional.of("No plan has room. " + title(agreed.taker()) + " is back first, at "
                    + timeFormat.apply(agreed.taker().backAt()) + ", and carries on then.");
        }
        return Optional.empty();
    }

    private String situation(Offer.Ask ask) {
        String until = ask.resetsAt() == null ? "." : " until " + timeFormat.apply(ask.resetsAt()) + ".";
        return ask.host().title()
                + switch (ask.cause()) {
                    case UNKNOWN, LIMIT -> " is at its usage limit" + until;
                    case CAP_FULL -> " has used up its plan" + until;
                    case PAID -> " has used up its plan, and is billed as paid usage" + until;
                };
    }
}
