package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.codex.ProfileRule.Level;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Writes rules as the {@code filesystem} table of a permission profile. {@link ProfileReader} reads such a table. */
final class FilesystemTable {
    private FilesystemTable() {}

    /** {@code directory} is the real path of the folder in which Codex will work. */
    static ObjectNode of(List<ProfileRule> rules, Path directory) {
        // A later entry replaces an earlier one for the same place, so the one that Codex would obey comes last.
        List<ProfileRule> ordered =
                rules.stream().sorted(Comparator.comparing(ProfileRule::level)).toList();
        ObjectNode filesystem = Json.object();
        ordered.stream()
                .filter(rule -> !isInsideDeniedFolder(rule, ordered))
                .forEach(rule -> write(rule, directory, filesystem));
        return filesystem;
    }

    /** Bubblewrap fails on a denied file inside a denied folder, since it can't mount anything there. */
    private static boolean isInsideDeniedFolder(ProfileRule rule, List<ProfileRule> rules) {
        if (rule.level() != Level.DENY || !(rule.place() instanceof ProfileRule.Tree tree)) {
            return false;
        }
        List<ProfileRule> others = rules.stream()
                .filter(other ->
                        other.level() != Level.DENY || !other.place().starts().equals(tree.starts()))
                .toList();
        return tree.starts().stream()
                .allMatch(start -> PermissionProfile.ruleFor(start, others)
                        .filter(above -> above.level() == Level.DENY && above.place() instanceof ProfileRule.Tree)
                        .isPresent());
    }

    /**
     * Adds the rule to the table. A place inside the working directory is written relative to it, so that Codex doesn't
     * mistake the directory's own name for a pattern.
     */
    private static void write(ProfileRule rule, Path directory, ObjectNode filesystem) {
        String level = rule.level().name().toLowerCase(Locale.ROOT);
        if (rule.place() instanceof ProfileRule.Named named) {
            filesystem.put(named.name(), level);
            return;
        }
        Path start = rule.place().starts().get(0);
        boolean inside = start.startsWith(directory);
        Path outside = rule.place() instanceof ProfileRule.Tree tree ? tree.path() : start;
        String path = (inside ? directory.relativize(start) : outside).toString();
        if (Globs.isPattern(path)) {
            throw new Refusal("Codex would treat the name " + start + " as a pattern, so the permissions in "
                    + rule.source() + " can't be enforced there. Run at the top of the project without isolation,"
                    + " or ask another agent.");
        }
        if (rule.place() instanceof ProfileRule.Matches matches) {
            path += (path.isEmpty() || path.endsWith("/") ? "" : "/") + matches.glob();
        }
        (inside ? filesystem.withObjectProperty(ProfileReader.WORKSPACE) : filesystem)
                .put(path.isEmpty() ? "." : path, level);
    }
}
