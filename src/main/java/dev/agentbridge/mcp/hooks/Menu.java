package dev.agentbridge.mcp.hooks;

import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.core.handoff.FailedTurn;
import dev.agentbridge.core.handoff.Offer;
import dev.agentbridge.core.handoff.OfferText;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Vocabulary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The question at a host's limit, with its answers. */
record Menu(String question, List<Item> items) {
    /** The word that begins a prompt which is meant for us. A bare number could be an answer to the host's model. */
    static final String OURS = "bridge ";

    sealed interface Item {
        String label();

        record Agree(String label, FailedTurn.ChosenTaker agreement) implements Item {}

        record WaitForHost(String label) implements Item {}

        /** Leaves the conversation as it would be without us. */
        record Stay(String label) implements Item {}
    }

    /** Returns empty if there is nothing to choose. */
    static Optional<Menu> of(
            Offer offer, String host, Outage outage, HostTurn.Mode mode, Function<Instant, String> clock) {
        OfferText words = new OfferText(clock);
        List<Item> items = new ArrayList<>();
        String question = words.note(offer).orElse("") + "\nGo on in " + host + " by itself when it is back?";
        if (offer instanceof Offer.Ask ask) {
            boolean writes = false;
            for (Offer.Taker taker : ask.takers()) {
                for (Access access : taker.accesses()) {
                    items.add(
                            new Item.Agree(words.label(taker, access), new FailedTurn.ChosenTaker(taker.to(), access)));
                    writes |= access.mayWrite();
                }
            }
            question = words.question(ask)
                    + (writes && mode == HostTurn.Mode.CONFINED
                            ? "\n" + host
                                    + "'s sandbox doesn't apply to the other agent, whose commands can reach the network and files outside this folder."
                            : "");
        }
        if (outage.endsAt() != null) {
            items.add(new Item.WaitForHost("Wait, and go on in " + host + " at " + clock.apply(outage.endsAt())));
        }
        if (items.isEmpty()) {
            return Optional.empty();
        }
        items.add(new Item.Stay(
                switch (outage.cause()) {
                    case UNKNOWN, LIMIT -> "Stop here";
                    case CAP_FULL -> "Stay with " + host;
                    case PAID -> "Stay with " + host + ", on paid usage";
                }));
        return Optional.of(new Menu(Vocabulary.CHAT.of(question), items));
    }

    List<String> labels() {
        return items.stream().map(Item::label).toList();
    }

    /** The menu for a user whose host shows no questions. */
    String asText() {
        return question + "\nTo answer, send one of these as your prompt:"
                + IntStream.range(0, items.size())
                        .mapToObj(index -> "\n  " + answer(index) + "   "
                                + items.get(index).label())
                        .collect(Collectors.joining());
    }

    /** Returns the item that this prompt picks from {@link #asText}, if any. */
    Optional<Item> pickedBy(String prompt) {
        return IntStream.range(0, items.size())
                .filter(index -> prompt.strip().equalsIgnoreCase(answer(index)))
                .mapToObj(items::get)
                .findFirst();
    }

    private static String answer(int index) {
        return OURS + (index + 1);
    }
}
