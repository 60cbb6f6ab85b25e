package dev.agentbridge.core.job;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A check in a receipt. The last lines of a test run are mostly totals and advice, so where not all of the output fits,
 * the lines that name a failure are picked first.
 */
final class CheckLines {
    private static final int LINE_CHARS = 240;

    private final Outcome.Verification check;
    private final List<String> output;

    /** The places of the output's lines, the most useful first. It is empty for a check that passed. */
    private final List<Integer> ranking;

    CheckLines(Outcome.Verification check) {
        this.check = check;
        this.output = check.outputTail().lines().filter(line -> !line.isBlank()).toList();
        this.ranking = check.passed() || output.isEmpty() ? List.of() : rank(output);
    }

    /** Returns how many lines of output a short receipt may show. */
    int size() {
        return ranking.size();
    }

    boolean showsAllIn(int count) {
        return count >= output.size() && output.stream().allMatch(line -> line.length() <= LINE_CHARS);
    }

    /** Returns the verdict and {@code count} lines of the output, in their order. */
    List<String> lines(int count) {
        boolean picked = size() > 0 && count < output.size();
        return Stream.concat(
                        Stream.of(verdict() + (picked ? ", " + count + " of " + output.size() + " lines:" : "")),
                        ranking.stream()
                                .limit(count)
                                .sorted()
                                .map(at -> "  " + Excerpts.head(output.get(at), LINE_CHARS)))
                .toList();
    }

    List<String> whole() {
        return Stream.concat(
                        Stream.of(verdict()),
                        check.outputTail().stripTrailing().lines().map(line -> "  " + line))
                .toList();
    }

    private String verdict() {
        String result = check.exitCode() == null ? "did not finish" : "exit code " + check.exitCode();
        return "verify: " + result + " (" + Excerpts.oneLine(check.command(), 600) + ")";
    }

    /**
     * The first failure is the one to act on, since later ones often follow from it. So its lines come first, with the
     * place in the code, and then the very last line, what stands below each failure, and the rest from the end.
     */
    private static List<Integer> rank(List<String> output) {
        List<String> plain = output.stream()
                .map(line -> TerminalText.plain(Excerpts.head(line, LINE_CHARS)).strip())
                .toList();
        Set<String> seen = new HashSet<>();
        List<Integer> failures = IntStream.range(0, plain.size())
                .filter(at -> Words.namesFailure(plain.get(at)) && seen.add(plain.get(at)))
                .boxed()
                .toList();
        Set<Integer> ranking = new LinkedHashSet<>();
        failures.stream().limit(2).forEach(ranking::add);
        failures.stream()
                .limit(1)
                .flatMap(first -> Stream.concat(
                        IntStream.range(first, plain.size()).boxed(),
                        IntStream.iterate(first, at -> at >= 0, at -> at - 1).boxed()))
                .filter(at -> Words.PLACE.matcher(plain.get(at)).find())
                .findFirst()
                .ifPresent(ranking::add);
        failures.stream().limit(4).forEach(ranking::add);
        ranking.add(plain.size() - 1);
        ranking.addAll(failures);
        for (int failure : failures) {
            IntStream.range(failure + 1, Math.min(failure + 4, plain.size()))
                    .filter(at -> !Words.PASSED.matcher(plain.get(at)).find())
                    .forEach(ranking::add);
        }
        IntStream.iterate(plain.size() - 1, at -> at >= 0, at -> at - 1).forEach(ranking::add);
        return List.copyOf(ranking);
    }

    /** The patterns are in a class of their own so that they are compiled only when a check has failed. */
    private static final class Words {
        static final Pattern FAILURE = Pattern.compile(
                "(?i)\\b(?:fail(?:s|ed|ures?|ing)?|\\w*(?:error|exception)|errors|not ok|panic\\w*|expected|actual|received)\\b"
                        + "|[✖✗✕×●]|^E\\s|!==");

        /** A passing test may well have "error" in its name, and so may the heading that comes before any test. */
        static final Pattern PASSED = Pattern.compile(
                "^(?:ok\\b|[✔✓√]|PASS\\b|--- PASS|=== RUN|# Subtest:|\\[INFO])|(?:\\.\\.\\. ok|\\bPASSED\\b.*)$");

        static final Pattern NONE = Pattern.compile("(?i)\\b0 (?:fail|error)\\w*|\\b(?:fail|error)\\w*:? 0\\b");
        static final Pattern PLACE = Pattern.compile("\\w\\.[A-Za-z]{1,6}(?::\\[?|\\(|\", line )\\d+");

        private Words() {}

        static boolean namesFailure(String line) {
            return FAILURE.matcher(NONE.matcher(line).replaceAll("")).find()
                    && !PASSED.matcher(line).find();
        }
    }
}
