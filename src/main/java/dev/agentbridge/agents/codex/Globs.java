package dev.agentbridge.agents.codex;

import dev.agentbridge.disk.PathPatterns;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The patterns with which a Codex profile denies files. Each is relative to a folder, and {@code *} doesn't match a
 * slash.
 */
final class Globs {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[\\]]");
    private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");
    private static final int MOST_CHOICES = 1000;

    private Globs() {}

    /** True if the text has a wildcard. Codex doesn't treat text with only braces as a pattern. */
    static boolean isPattern(String text) {
        return WILDCARD.matcher(text).find();
    }

    /** Turns {@code *.{pem,key}} into two patterns. The list is empty if there would be too many. */
    static List<String> withoutBraces(String glob) {
        Set<String> plain = new LinkedHashSet<>();
        Deque<String> open = new ArrayDeque<>(List.of(glob));
        for (int steps = 0; !open.isEmpty(); steps++) {
            if (steps > MOST_CHOICES) {
                return List.of();
            }
            String next = open.remove();
            Matcher choice = CHOICE.matcher(next);
            if (!choice.find()) {
                plain.add(next);
                continue;
            }
            for (String option : choice.group(1).split(",", -1)) {
                open.add(next.substring(0, choice.start()) + option + next.substring(choice.end()));
            }
        }
        return List.copyOf(plain);
    }

    static PathPatterns matcher(Path base, String glob) {
        return PathPatterns.of(base, List.of("/" + glob));
    }

    /**
     * Rewrites a pattern that is relative to {@code base} as patterns that are relative to a folder below it. For
     * example, {@code a?p/*.env} at {@code /code} becomes {@code *.env} at {@code /code/app}.
     */
    static List<String> seenFrom(Path folder, Path base, String glob) {
        List<String> left = List.of(glob);
        Path reached = base;
        for (int depth = base.getNameCount(); depth < folder.getNameCount(); depth++) {
            Path child = reached.resolve(folder.getName(depth));
            Path parent = reached;
            left = left.stream()
                    .flatMap(pattern -> stepInto(child, parent, pattern))
                    .distinct()
                    .toList();
            reached = child;
        }
        return left;
    }

    private static Stream<String> stepInto(Path child, Path parent, String pattern) {
        String[] firstAndRest = pattern.split("/", 2);
        boolean hasRest = firstAndRest.length == 2;
        if (firstAndRest[0].equals("**")) {
            return Stream.concat(
                    Stream.of(pattern), hasRest ? stepInto(child, parent, firstAndRest[1]) : Stream.empty());
        }
        return hasRest && matcher(parent, firstAndRest[0]).matches(child) ? Stream.of(firstAndRest[1]) : Stream.empty();
    }
}
