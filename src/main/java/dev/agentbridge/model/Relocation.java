package dev.agentbridge.model;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates paths between a workspace's root and that of its private copy. */
public record Relocation(Path original, Path copy, Path home) {
    private static final Set<String> LOCATIONS = Set.of("VIRTUAL_ENV", "CONDA_PREFIX", "PWD", "OLDPWD", "INIT_CWD");
    /** Each would take git in the copy to the user's repository. */
    private static final Set<String> GIT_LOCATIONS =
            Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY");

    public Path inCopy(Path path) {
        return copy.resolve(original.relativize(path));
    }

    public String inCopy(String text) {
        return originals().matcher(text).replaceAll(Matcher.quoteReplacement(copy.toString()));
    }

    public String inOriginal(String text) {
        return text.contains(copy.toString())
                ? whole(Pattern.quote(copy.toString()))
                        .matcher(text)
                        .replaceAll(Matcher.quoteReplacement(original.toString()))
                : text;
    }

    public boolean namesOriginal(String text) {
        return originals().matcher(text).find();
    }

    /** The variables for a program in the copy, whose search paths must not lead back to the original. */
    public Map<String, String> inCopy(Map<String, String> variables) {
        Map<String, String> moved = new HashMap<>(variables);
        moved.keySet().removeAll(GIT_LOCATIONS);
        moved.replaceAll((name, value) ->
                name.toUpperCase(Locale.ROOT).endsWith("PATH") || LOCATIONS.contains(name) ? inCopy(value) : value);
        return moved;
    }

    private Pattern originals() {
        String fromHome = original.startsWith(home) ? "|" + Pattern.quote("~/" + home.relativize(original)) : "";
        // Windows takes either kind of slash.
        String withSlashes = Pattern.quote(original.toString().replace(File.separatorChar, '/'));
        return whole(Pattern.quote(original.toString()) + "|" + withSlashes + fromHome);
    }

    /** So that {@code /work/app} is found in neither {@code /home/work/app} nor {@code /work/app.old}. */
    private static Pattern whole(String spellings) {
        return Pattern.compile("(?<![\\p{L}\\p{N}_.~-])(?:" + spellings + ")(?!\\.?[\\p{L}\\p{N}_-])");
    }
}
