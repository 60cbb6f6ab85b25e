package dev.agentbridge.disk;

import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Patterns in the syntax of {@code .gitignore}, for the paths under one folder. They protect files, so letter case is
 * ignored: on many disks, {@code .ENV} and {@code .env} are one file.
 */
public final class PathPatterns {
    /** {@code names} has one pattern for each part of a path, and null for {@code **}. */
    private record Line(List<@Nullable Pattern> names, boolean negated, boolean foldersOnly) {}

    private static final Pattern WILDCARD_OR_LETTER =
            Pattern.compile("(?s)\\\\.|\\*+|\\[[!^]?+(?:\\[:\\w+:]|.)(?:\\[:\\w+:]|[^]])*]|.");

    private final Path base;
    private final List<Line> lines = new ArrayList<>();

    private PathPatterns(Path base) {
        this.base = base;
    }

    /** {@code base} is absolute. Blank lines and those that start with {@code #} are skipped. */
    public static PathPatterns of(Path base, List<String> lines) {
        PathPatterns patterns = new PathPatterns(base);
        lines.stream()
                .map(line -> line.replaceFirst("(?<![\\\\\\s])\\s+$", ""))
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .forEach(line -> patterns.lines.add(parse(composed(line))));
        return patterns;
    }

    /** True if the patterns cover this absolute path, or a folder above it. This method does not read the disk. */
    public boolean matches(Path file) {
        if (lines.isEmpty() || !file.startsWith(base) || file.equals(base)) {
            return false;
        }
        List<String> parts = new ArrayList<>();
        base.relativize(file).forEach(part -> parts.add(composed(part.toString())));
        // As in git, a "!" pattern can't exempt a file inside a folder that is covered.
        for (int depth = 1; depth <= parts.size(); depth++) {
            if (lastLineCovers(parts.subList(0, depth), depth < parts.size())) {
                return true;
            }
        }
        return false;
    }

    /**
     * Normalises accents. A Mac may store an accent and its letter as two characters, while an editor writes them as
     * one.
     */
    private static String composed(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
    }

    private boolean lastLineCovers(List<String> parts, boolean isFolder) {
        for (int i = lines.size() - 1; i >= 0; i--) {
            Line line = lines.get(i);
            if ((isFolder || !line.foldersOnly())
                    && fits(line.names(), line.names().size(), parts, parts.size())) {
                return !line.negated();
            }
        }
        return false;
    }

    /**
     * Matches the first {@code wanted} names against the first {@code given} parts. It starts at the end, where most
     * paths differ.
     */
    private static boolean fits(List<@Nullable Pattern> names, int wanted, List<String> parts, int given) {
        if (wanted == 0) {
            return given == 0;
        }
        Pattern name = names.get(wanted - 1);
        if (name == null) {
            return fits(names, wanted - 1, parts, given) || (given > 0 && fits(names, wanted, parts, given - 1));
        }
        return given > 0 && name.matcher(parts.get(given - 1)).matches() && fits(names, wanted - 1, parts, given - 1);
    }

    private static Line parse(String written) {
        boolean negated = written.startsWith("!");
        String path = written.substring(negated ? 1 : 0).replaceFirst("/$", "");
        // A pattern without a slash matches at any depth, and "a/**" matches what is inside a but not a itself.
        String anchored =
                (path.contains("/") ? path.replaceFirst("^/", "") : "**/" + path).replaceFirst("(^|/)\\*\\*$", "$0/*");
        List<@Nullable Pattern> names = new ArrayList<>();
        for (String name : anchored.split("/", -1)) {
            names.add(name.equals("**") ? null : compile(name));
        }
        return new Line(names, negated, written.endsWith("/"));
    }

    private static Pattern compile(String glob) {
        String expression = WILDCARD_OR_LETTER
                .matcher(glob)
                .results()
                .map(found -> expressionFor(found.group()))
                .collect(Collectors.joining());
        int flags = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL;
        try {
            return Pattern.compile(expression, flags);
        } catch (PatternSyntaxException backwardRange) {
            return Pattern.compile(glob, flags | Pattern.LITERAL);
        }
    }

    private static String expressionFor(String piece) {
        if (piece.startsWith("*")) {
            return ".*";
        }
        if (piece.equals("?")) {
            return ".";
        }
        if (piece.length() > 2 && piece.startsWith("[")) {
            String members = piece.substring(1, piece.length() - 1)
                    .replaceAll("\\\\(?=\\w)", "")
                    .replaceAll("(?<!\\\\)[\\[\\]&]", "\\\\$0");
            // A named class such as [:digit:] is treated as any character, which can only withhold more.
            return piece.contains("[:") ? "." : "[" + members.replaceFirst("^!", "^") + "]";
        }
        return Pattern.quote(piece.length() > 1 && piece.startsWith("\\") ? piece.substring(1) : piece);
    }
}
