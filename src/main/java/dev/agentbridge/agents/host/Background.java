package dev.agentbridge.agents.host;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the work of a conversation rests on, besides what was said. Each list is in the order of the conversation.
 *
 * @param unsentTickets the commands that read a ticket along with other things, so that their output is left out
 * @param findings subagents' reports and fetched pages
 * @param lost how many older entries are missing from those lists
 * @param otherTools the names of the tools whose results are left out
 */
public record Background(
        List<Instructions> instructions,
        List<Result> tickets,
        List<String> unsentTickets,
        List<Result> findings,
        int lost,
        List<String> otherTools) {

    /**
     * The text of a command or a skill that was used.
     *
     * @param file where the text came from; null if that isn't known
     * @param earlier true if it was loaded before the user's last message
     */
    public record Instructions(
            String name, String text, @Nullable Path file, boolean earlier) {
        /** Returns the start of the heading under which a brief holds the instructions of that name. */
        public static String heading(String name) {
            return "## The instructions of /" + name + " (";
        }

        public static boolean areIn(String brief, String name) {
            return brief.contains("\n" + heading(name));
        }
    }

    /** What one call of a tool returned. */
    public record Result(String call, String text) {}

    Stream<String> texts() {
        return Stream.concat(
                Stream.concat(instructions.stream().map(Instructions::text), unsentTickets.stream()),
                Stream.concat(tickets.stream(), findings.stream())
                        .flatMap(result -> Stream.of(result.call(), result.text())));
    }

    Background withText(UnaryOperator<String> rewrite) {
        UnaryOperator<Result> rewritten =
                result -> new Result(rewrite.apply(result.call()), rewrite.apply(result.text()));
        return new Background(
                instructions.stream()
                        .map(used ->
                                new Instructions(used.name(), rewrite.apply(used.text()), used.file(), used.earlier()))
                        .toList(),
                tickets.stream().map(rewritten).toList(),
                unsentTickets.stream().map(rewrite).toList(),
                findings.stream().map(rewritten).toList(),
                lost,
                otherTools);
    }

    Background withoutFiles(Predicate<Path> withheld) {
        return new Background(
                instructions.stream()
                        .filter(used -> used.file() == null || !withheld.test(used.file()))
                        .toList(),
                tickets,
                unsentTickets,
                findings,
                lost,
                otherTools);
    }
}
