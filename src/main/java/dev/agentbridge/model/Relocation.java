package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.Stream;

/**
 * Translates paths between a workspace's root and that of its private copy.
 *
 * @param aliases other paths that lead to the original, through links
 */
public record Relocation(Path original, List<Path> aliases, Path copy, Path home) {
    /** The prefix of the name of a folder that holds a copy beside its workspace. */
    public static final String FOLDER_PREFIX = ".agent-bridge-copy-";

    /** Names the commit in which a copy keeps the user's uncommitted work, safe from the agent's stash, reset or clean. */
    public static final String UNFINISHED = "refs/agent-bridge/unfinished";

    private static final Set<String> LOCATIONS = Set.of("VIRTUAL_ENV", "CONDA_PREFIX", "PWD", "OLDPWD", "INIT_CWD");

    /** Each of these variables would point git in the copy at the user's repository. */
    private static final Set<String> GIT_LOCATIONS =
            Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY");

    public static boolean holdsPlaces(String variable) {
        return variable.toUpperCase(Locale.ROOT).endsWith("PATH") || LOCATIONS.contains(variable);
    }

    /** True if a command that names the first folder is still read the same way once it names the second. */
    public static boolean needsNoNewQuoting(Path from, Path to) {
        return PathSwap.of(from, to).isPlain();
    }

    public Path inCopy(Path path) {
        return copy.resolve(original.relativize(path));
    }

    /**
     * Replaces the workspace's path with the copy's in a task, a command or a script.
     *
     * @throws Refusal if the copy's path would need quoting that the text may not have. A copy is placed so that this
     *     can happen only where the text reaches the workspace through a link.
     */
    public String inCopy(String text) {
        List<Mention> mentions = mentionsOfOriginal(text);
        for (Mention mention : mentions) {
            if (!mention.swap().isPlain()) {
                throw new Refusal(mention.found().group() + " leads to the workspace " + original
                        + ". The private copy's path needs quoting, so it can't safely be put there instead. Use a"
                        + " relative path or the workspace's own path in quotes, or " + Advice.WRITE_IN_PLACE + ".");
            }
        }
        return replace(text, mentions);
    }

    /**
     * Replaces the copy's path with the workspace's. That is always safe for text that is only read. Check
     * {@link #isSafeInOriginal} before using it on a script.
     */
    public String inOriginal(String text) {
        return replace(text, mentionsOfCopy(text));
    }

    /** False if {@link #inOriginal} would add a space or another special character that the text may not quote. */
    public boolean isSafeInOriginal(String text) {
        return mentionsOfCopy(text).stream().allMatch(mention -> mention.swap().isPlain());
    }

    public boolean namesOriginal(String text) {
        return !mentionsOfOriginal(text).isEmpty();
    }

    /** The variables for a program in the copy, whose search paths must not lead back to the original. */
    public Map<String, String> inCopy(Map<String, String> variables) {
        Map<String, String> moved = new HashMap<>(variables);
        moved.keySet().removeAll(GIT_LOCATIONS);
        moved.replaceAll((name, value) -> holdsPlaces(name) ? replace(value, mentionsOfOriginal(value)) : value);
        return moved;
    }

    private record Mention(PathSwap swap, MatchResult found) {}

    private List<Mention> mentionsOfOriginal(String text) {
        return mentions(text, Stream.concat(Stream.of(original), aliases.stream()), copy);
    }

    private List<Mention> mentionsOfCopy(String text) {
        return mentions(text, Stream.of(copy), original);
    }

    /** In the order of the text. Of two that start at the same place, the longer comes first. */
    private List<Mention> mentions(String text, Stream<Path> roots, Path target) {
        return roots.flatMap(root -> PathSwap.inEverySpelling(root, target, home))
                .flatMap(swap -> swap.findIn(text).map(found -> new Mention(swap, found)))
                .sorted(Comparator.comparingInt(
                                (Mention mention) -> mention.found().start())
                        .thenComparingInt(mention -> -mention.found().end()))
                .toList();
    }

    private static String replace(String text, List<Mention> mentions) {
        if (mentions.isEmpty()) {
            return text;
        }
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (Mention mention : mentions) {
            if (mention.found().start() >= done) {
                result.append(text, done, mention.found().start())
                        .append(mention.swap().replacement(mention.found()));
                done = mention.found().end();
            }
        }
        return result.append(text, done, text.length()).toString();
    }
}
