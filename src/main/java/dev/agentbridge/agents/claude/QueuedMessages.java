package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ConversationCollector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;

/**
 * Follows the messages that the user typed while a turn was running. An older Claude Code, such as 2.1.42, saves such
 * a message only as it enters the queue. So it counts as said from then, and is taken back if it turns up as a message
 * of its own or if the user takes it out of the queue to edit it.
 */
final class QueuedMessages {
    private static final int MOST_FOLLOWED = 100;

    private record Queued(String text, long row) {}

    private final ConversationCollector collector;
    private final Deque<Queued> waiting = new ArrayDeque<>();
    private final Deque<Queued> givenToModel = new ArrayDeque<>();

    QueuedMessages(ConversationCollector collector) {
        this.collector = collector;
    }

    /** {@code words} is empty for an entry that is not a person's message, which still holds a place in the queue. */
    void operation(String name, String words) {
        switch (name) {
            case "enqueue" -> {
                collector.said(words, "");
                add(waiting, new Queued(words, collector.rows()));
            }
            case "remove" -> {
                if (!waiting.isEmpty()) {
                    add(givenToModel, waiting.removeFirst());
                }
            }
            case "dequeue" -> {
                Queued first = waiting.peekFirst();
                takeBack(waiting, queued -> queued.equals(first));
            }
            case "popAll" -> takeBack(waiting, queued -> true);
            default -> {}
        }
    }

    /** Call this for a message that begins a turn. Claude Code may have joined several queued ones into it. */
    void beganTurn(String words) {
        takeBack(
                waiting,
                queued -> !queued.text().isEmpty() && ("\n" + words + "\n").contains("\n" + queued.text() + "\n"));
    }

    /** Call this for a message that a newer Claude Code saves again as it gives it to the model during a turn. */
    void savedAgain(String words) {
        takeBack(givenToModel, queued -> queued.text().equals(words));
        waiting.stream()
                .filter(queued -> queued.text().equals(words))
                .findFirst()
                .ifPresent(queued -> collector.unsay(queued.row()));
    }

    private void takeBack(Deque<Queued> list, Predicate<Queued> which) {
        list.stream().filter(which).forEach(queued -> collector.unsay(queued.row()));
        list.removeIf(which);
    }

    private static void add(Deque<Queued> list, Queued queued) {
        list.addLast(queued);
        if (list.size() > MOST_FOLLOWED) {
            list.removeFirst();
        }
    }
}
