package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ConversationCollector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import java.util.stream.Stream;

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

    /** What was in the queue when a turn began. It may still begin a turn of its own, or Claude Code has exited since. */
    private final Deque<Queued> leftOver = new ArrayDeque<>();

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
            case "popAll" -> takeBack(waiting, queued -> words.isEmpty() || isPartOf(words, queued));
            default -> {}
        }
    }

    /** Call this for a message that begins a turn. Claude Code may have joined several queued ones into it. */
    void beganTurn(String words) {
        if (!words.isEmpty()) {
            while (!waiting.isEmpty()) {
                add(leftOver, waiting.removeFirst());
            }
            takeBack(leftOver, queued -> isPartOf(words, queued));
        }
    }

    /** Call this for a message that a newer Claude Code saves again as it gives it to the model during a turn. */
    void savedAgain(String words) {
        Stream.of(waiting, leftOver, givenToModel)
                .flatMap(Deque::stream)
                .filter(queued -> queued.text().equals(words))
                .forEach(queued -> collector.unsay(queued.row()));
    }

    private static boolean isPartOf(String words, Queued queued) {
        return !queued.text().isEmpty() && ("\n" + words + "\n").contains("\n" + queued.text() + "\n");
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
