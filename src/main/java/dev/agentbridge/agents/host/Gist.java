package dev.agentbridge.agents.host;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an agent needs in order to continue a conversation, with keys redacted. A missing text is an empty string.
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
        Attached attached,
        List<String> edited,
        Background background) {
    public enum Speaker {
        USER,
        HOST,
        /** Another agent, through our plugin. */
        DELEGATE
    }

    /** One message. {@code row} is its position in the conversation's file. */
    public record Message(long row, Speaker speaker, String text) {}

    public String allText() {
        return Stream.of(
                        exchange.stream().map(Message::text),
                        Stream.of(summary, plan, todos, failure, attached.text()),
                        background.texts())
                .flatMap(texts -> texts)
                .collect(Collectors.joining("\n"));
    }

    /** Returns a copy in which each of the texts in {@link #allText} is rewritten. */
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
                attached.withText(rewrite.apply(attached.text())),
                edited,
                background.withText(rewrite));
    }

    /** Returns a copy without the commands, skills and selection that came from these files. */
    public Gist withoutFiles(Predicate<Path> withheld) {
        return new Gist(
                exchange,
                lostMessages,
                summary,
                plan,
                todos,
                failure,
                attached.files().stream().anyMatch(withheld) ? Attached.NOTHING : attached,
                edited,
                background.withoutFiles(withheld));
    }
}
