package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.HostTurn.Mode;
import dev.agentbridge.json.JsonView;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Reads what Codex lets its model do from the settings in a rollout. A hook's own {@code permission_mode} is no help,
 * because it says "default" in plan mode and when read-only.
 */
final class CodexMode {
    private CodexMode() {}

    /** One entry of a permission profile that covers the project. The deepest one decides. */
    private record Cover(int depth, boolean writes) {}

    /**
     * Takes a {@code turn_context} or the {@code thread_settings} of a later change. Settings that don't plainly allow
     * edits count as read-only.
     */
    static Mode of(JsonView settings) {
        JsonView profile = settings.get("permission_profile");
        if (isPlanning(settings) || settings.get("sandbox_policy").get("type").is("read-only")) {
            return Mode.READ_ONLY;
        }
        if (profile.get("type").is("disabled")) {
            return Mode.UNCONFINED;
        }
        // The sandbox_policy says "workspace-write" for a profile that can write anywhere at all, even if not here.
        boolean writes = profile.get("type").is("external")
                || profile.get("file_system").get("type").is("unrestricted")
                || writesProject(
                        profile.get("file_system").get("entries"),
                        settings.get("cwd").excerpt());
        return writes ? Mode.CONFINED : Mode.READ_ONLY;
    }

    static boolean isPlanning(JsonView settings) {
        JsonView mode = settings.get("collaboration_mode").get("mode");
        return mode.exists() && !mode.is("default");
    }

    private static boolean writesProject(JsonView entries, String directory) {
        List<Cover> covers = new ArrayList<>();
        try {
            Path project = Path.of(directory);
            entries.forEachElement(entry -> {
                int depth = depthOver(project, entry.get("path"));
                if (depth >= 0) {
                    covers.add(new Cover(depth, entry.get("access").is("write")));
                }
            });
        } catch (InvalidPathException unreadable) {
            return false;
        }
        return covers.stream()
                .max(Comparator.comparingInt(Cover::depth).thenComparing(cover -> !cover.writes()))
                .filter(Cover::writes)
                .isPresent();
    }

    /** Returns how deep the place is, or -1 if the project is not inside it. */
    private static int depthOver(Path project, JsonView place) {
        if (place.get("path").isText()) {
            Path folder = Path.of(place.get("path").excerpt());
            return project.startsWith(folder) ? folder.getNameCount() : -1;
        }
        JsonView special = place.get("value");
        if (special.get("kind").is("project_roots") && !special.get("subpath").exists()) {
            return project.getNameCount();
        }
        return special.get("kind").is("root") ? 0 : -1;
    }
}
