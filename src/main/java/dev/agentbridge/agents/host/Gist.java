package dev.agentbridge.agents.host;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a successor needs of a conversation, with its keys redacted. A text is empty when there is none.
 *
 * @param exchange the user's messages and the last replies, in order
 * @param lostMessages how many older messages of the user's are missing from the exchange
 */
public record Gist(
        List<Message> exchange,
        int lostMessages,
        String summary,
        String plan,
        String todos,
        String failure,
        List<String> edited) {
    public enum Speaker {
        USER,
        HOST,
        /** Another agent, through our plugin. */
        DELEGATE
    }

    /** {@code row} is its place in the file. */
    public record Message(long row, Speaker speaker, String text) {}

    public String allText() {
        return Stream.concat(exchange.stream().map(Message::text), Stream.of(summary, plan, todos, failure))
                .collect(Collectors.joining("\n"));
    }

    /** With each of the texts in {@link #allText} rewritten. */
    public Gist withText(UnaryOperator<String> rewrite) {
        return new Gist(
                exchange.stream()
                        .map(message -> new Message(message.row(), message.speaker(), rewrite.apply(message.text())))
                        .toList(),
                lostMessages,
                rewrite.apply(summary),
                rewrite.apply(plan),
                rewrite.apply(todos),
                rewrite.apply(failure),
                edited);
    }
}
