package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.disk.OperatingSystem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/**
 * One of Claude's permission rules, such as {@code Read(./.env)}.
 *
 * @param path the text in the parentheses, or empty. In a file's path, the escapes of the rule syntax are removed
 */
record ClaudeRule(String tool, String path) {
    /** The lists under {@code permissions} that restrict Claude. */
    static final List<String> RESTRICTIONS = List.of("deny", "ask");

    private static final List<String> FILE_TOOLS =
            List.of("Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep");

    static ClaudeRule parse(String written) {
        int open = written.indexOf('(');
        if (open < 0 || !written.endsWith(")")) {
            return new ClaudeRule(written, "");
        }
        String tool = written.substring(0, open);
        String inside = written.substring(open + 1, written.length() - 1);
        return new ClaudeRule(tool, FILE_TOOLS.contains(tool) ? inside.replaceAll("\\\\([()\\\\])", "$1") : inside);
    }

    String written() {
        return path.isEmpty() ? tool : tool + "(" + (namesFiles() ? path.replaceAll("[()\\\\]", "\\\\$0") : path) + ")";
    }

    /**
     * Returns a rule for the same tool, with a pattern that starts at this folder. Claude marks such an absolute path
     * with two leading slashes.
     */
    ClaudeRule at(Path folder, String pattern) {
        StringBuilder absolute = new StringBuilder("/");
        if (OperatingSystem.WINDOWS) {
            absolute.append('/').append(Character.toLowerCase(folder.toString().charAt(0)));
        }
        folder.forEach(name -> absolute.append('/').append(AnchoredGlob.escape(name.toString())));
        String below = pattern.replaceFirst("^/", "");
        return new ClaudeRule(tool, absolute + (below.isEmpty() ? "" : "/" + below));
    }

    boolean namesFiles() {
        return FILE_TOOLS.contains(tool) && !coversWholeTool();
    }

    boolean isException() {
        return namesFiles() && path.startsWith("!");
    }

    /**
     * True if the rule applies to the Read tool. A tool's name may hold wildcards, so {@code *} applies to every tool.
     */
    boolean concernsReading() {
        return FilenameUtils.wildcardMatch("Read", tool, IOCase.INSENSITIVE);
    }

    boolean coversWholeTool() {
        return path.isEmpty() || path.equals("*");
    }

    /** True for {@code .env} and {@code ./secrets/**}, which start at the folder that Claude runs in. */
    boolean isRelative() {
        return !path.startsWith("/") && !path.startsWith("~/") && !path.equals("~") && !isOnDrive();
    }

    /** True for {@code /secrets/**}, which starts at the folder that its settings file belongs to. */
    boolean isAnchored() {
        return path.startsWith("/") && !path.startsWith("//");
    }

    /**
     * Returns the places that the rule's path names. The path must not be relative. There is usually one place, but on
     * Windows {@code //**} names one on each drive.
     */
    List<AnchoredGlob> places(Path anchor, Path home) {
        if (isAnchored()) {
            return List.of(AnchoredGlob.of(anchor, path));
        }
        if (path.startsWith("~")) {
            return List.of(AnchoredGlob.of(home, path.substring(1)));
        }
        if (isOnDrive()) {
            String fromDrive = path.startsWith("//") ? path.substring(2) : path.replace('\\', '/');
            return List.of(AnchoredGlob.of(Path.of(fromDrive.charAt(0) + ":/"), fromDrive.replaceFirst("^.:?", "")));
        }
        List<AnchoredGlob> places = new ArrayList<>();
        home.getFileSystem().getRootDirectories().forEach(top -> places.add(AnchoredGlob.of(top, path)));
        return places;
    }

    /** Claude writes {@code C:\Users} as {@code //c/Users}. */
    private boolean isOnDrive() {
        return OperatingSystem.WINDOWS && path.matches("(//[A-Za-z]:?|[A-Za-z]:)([/\\\\].*)?");
    }
}
