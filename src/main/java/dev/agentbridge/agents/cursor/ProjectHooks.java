package dev.agentbridge.agents.cursor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.ProjectFiles;
import dev.agentbridge.agents.RepositoryTrust;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds a repository's hooks, including those for Claude Code. Cursor runs them in every mode, and no flag turns them
 * off.
 */
final class ProjectHooks {
    private static final String OWN_FILE = ".cursor/hooks.json";
    private static final List<String> FILES = List.of(OWN_FILE, ".claude/settings.json", ".claude/settings.local.json");

    /**
     * The events in Cursor's own hooks file that can't fire in a read-only run: they follow an edit, occur only in the
     * editor, or are unknown to Cursor.
     */
    private static final Set<String> SILENT_EVENTS =
            Set.of("afterFileEdit", "afterTabFileEdit", "beforeTabFileRead", "Notification", "PermissionRequest");

    /** Of Claude Code's events, Cursor knows only these. */
    private static final Set<String> MAPPED_EVENTS = Set.of(
            "PreToolUse",
            "PostToolUse",
            "UserPromptSubmit",
            "Stop",
            "SubagentStop",
            "SessionStart",
            "SessionEnd",
            "PreCompact");

    private static final Set<String> EDITING_TOOLS = Set.of("Edit", "MultiEdit", "NotebookEdit", "Write", "Delete");

    private final VendorCli cli;

    ProjectHooks(VendorCli cli) {
        this.cli = cli;
    }

    /**
     * Returns the files whose hooks could run during a read-only run. Throws a {@link Refusal} if the user hasn't
     * trusted one of them.
     */
    List<Path> check(Access access, Path directory) {
        List<Path> files = new ArrayList<>();
        if (access.mayWrite()) {
            return files;
        }
        for (Path folder : Repositories.projectFolders(directory, home())) {
            for (String name : FILES) {
                Path file = folder.resolve(name);
                if (!mayHaveHooks(file, name.equals(OWN_FILE))) {
                    continue;
                }
                if (!new RepositoryTrust(cli).coversHooksIn(folder)
                        && (name.equals(OWN_FILE) || !isCallersProject(folder))) {
                    throw new Refusal("Cursor can't be told to skip the hooks in " + file
                            + ", so a read-only run could change things. " + RepositoryTrust.adviceOnHooks(folder));
                }
                files.add(file);
            }
        }
        return files;
    }

    /**
     * True if the folder belongs to the project of the Claude Code that calls us, which already runs that project's
     * hooks. A separate repository inside the project doesn't count.
     */
    private boolean isCallersProject(Path folder) {
        return cli.environment()
                .path("CLAUDE_PROJECT_DIR")
                .map(Folders::real)
                .filter(project -> !Folders.isRootOrHome(project, home()))
                .filter(project -> repository(folder).equals(repository(project))
                        && (repository(folder).isPresent() || folder.startsWith(project)))
                .isPresent();
    }

    private Optional<Path> repository(Path folder) {
        return new RepositoryTrust(cli).repository(folder);
    }

    private Path home() {
        return cli.environment().userHome();
    }

    /**
     * True if the file may have a hook that fires. Cursor strips comments with regular expressions, even inside
     * strings, so it may see different JSON than we do. Each way of stripping them is tried.
     */
    private static boolean mayHaveHooks(Path file, boolean own) {
        Optional<JsonNode> ours = ProjectFiles.read(file);
        Stream<UnaryOperator<String>> strippings = Stream.of(
                ProjectHooks::withoutBlocks,
                text -> withoutBlocks(text.replaceAll("//.*", "")),
                text -> withoutBlocks(text).replaceAll("//.*", ""));
        return ours.isEmpty()
                || mayFire(ours.get(), own)
                || strippings
                        .flatMap(stripping -> ProjectFiles.read(file, stripping).stream())
                        .anyMatch(theirs -> mayFire(theirs, own));
    }

    /**
     * Removes block comments. The search ends at the last closing mark, because each opening mark after it would scan
     * the rest of the text for nothing.
     */
    private static String withoutBlocks(String text) {
        int end = text.contains("*/") ? text.lastIndexOf("*/") + 2 : 0;
        return text.substring(0, end).replaceAll("(?s)/\\*.*?\\*/", "") + text.substring(end);
    }

    private static boolean mayFire(JsonNode settings, boolean own) {
        return settings.path("hooks").properties().stream()
                .filter(event -> own ? !SILENT_EVENTS.contains(event.getKey()) : MAPPED_EVENTS.contains(event.getKey()))
                .anyMatch(event -> event.getValue().valueStream().anyMatch(hook -> !needsAnEdit(event.getKey(), hook)));
    }

    private static boolean needsAnEdit(String event, JsonNode hook) {
        return event.matches("(?i)(pre|post)ToolUse")
                && EDITING_TOOLS.containsAll(
                        List.of(hook.path("matcher").asText().split("\\|", -1)));
    }
}
