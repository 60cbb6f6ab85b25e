package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.disk.OperatingSystem;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;

/**
 * One of Cursor's permission rules, such as {@code Read(.env*)}.
 *
 * @param path the text in the parentheses, converted to the syntax of {@code .gitignore}. It is empty if the rule has
 *     no parentheses
 */
record CursorRule(String tool, String path) {
    static CursorRule parse(String written) {
        int open = written.indexOf('(');
        if (open < 0 || !written.endsWith(")")) {
            return new CursorRule(written, "");
        }
        String path = written.substring(open + 1, written.length() - 1).strip();
        String slashed = OperatingSystem.WINDOWS ? path.replace('\\', '/') : path;
        // Cursor's only wildcards are "*", "?" and "**". Its "**" matches across folders even as part of a name.
        return new CursorRule(
                written.substring(0, open).strip(),
                slashed.replace("[", "\\[").replaceAll("(^|/)\\*\\*(?=[^/*])", "$1**/*"));
    }

    boolean namesFiles() {
        return tool.equalsIgnoreCase("Read") || tool.equalsIgnoreCase("Write");
    }

    /** Returns the place that an absolute path names, or empty if the path is relative to the workspace. */
    Optional<AnchoredGlob> place(Path home) {
        if (path.equals("~") || path.startsWith("~/")) {
            return Optional.of(AnchoredGlob.of(home, path.substring(1)));
        }
        if (OperatingSystem.WINDOWS && path.matches("[A-Za-z]:/.*")) {
            return Optional.of(AnchoredGlob.of(Path.of(path.substring(0, 3)), path.substring(3)));
        }
        return path.startsWith("/")
                ? Optional.of(AnchoredGlob.of(Objects.requireNonNull(home.getRoot()), path))
                : Optional.empty();
    }
}
