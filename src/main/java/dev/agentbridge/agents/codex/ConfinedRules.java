package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.SandboxNotes;
import dev.agentbridge.agents.WriteBounds;
import dev.agentbridge.agents.codex.ProfileRule.Level;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a run's rules to what a confined write may change.
 *
 * @param copy null if the job works in the user's own directory
 */
record ConfinedRules(
        WriteBounds bounds,
        PermissionProfile profile,
        @Nullable Relocation copy) {

    /**
     * Makes each place read-only in which a write could reach the user's files.
     *
     * @param opensCaches true to make the package caches writable. That is not done where the user has a profile of their own
     */
    List<ProfileRule> narrow(List<ProfileRule> unconfined, boolean opensCaches) {
        List<ProfileRule> rules = new ArrayList<>();
        for (ProfileRule rule : unconfined) {
            List<Path> starts = rule.place().starts();
            if (rule.level() != Level.WRITE
                    || (!starts.isEmpty() && starts.stream().allMatch(this::mayWrite))) {
                rules.add(rule);
            } else if (starts.stream()
                    .allMatch(start -> profile.deniedFolderAbove(start).isEmpty())) {
                // Inside a denied folder, Codex can't grant read-only access, so such a place stays denied.
                rules.add(rule.with(Level.READ));
            }
        }
        if (opensCaches) {
            bounds.caches()
                    .forEach((place, level) -> rules.add(profile.rule(
                            ProfileRule.Tree.at(place), level == Confinement.Level.WRITE ? Level.WRITE : Level.READ)));
        }
        bounds.stateInProject().ifPresent(state -> rules.add(profile.rule(ProfileRule.Tree.at(state), Level.READ)));
        return rules.stream().filter(rule -> !repeatsReadAccess(rule, rules)).toList();
    }

    /** Returns the receipt's notes on the places outside the project that these rules open, and on those that stay closed. */
    List<String> notes(List<ProfileRule> unconfined) {
        Set<String> opened = new LinkedHashSet<>();
        Set<String> ignored = new LinkedHashSet<>();
        unconfined.stream()
                .filter(rule -> rule.level() == Level.WRITE && !rule.isTemporaryFolder())
                .flatMap(rule -> rule.place().starts().stream())
                .filter(place -> !bounds.isInProject(place) && !isInCopy(place))
                .forEach(place -> (bounds.mayOpen(place) ? opened : ignored).add(place.toString()));
        return SandboxNotes.onPlaces(opened, ignored);
    }

    private boolean mayWrite(Path place) {
        return isInCopy(place) || bounds.mayOpen(place) || (bounds.isInProject(place) && copy == null);
    }

    private boolean isInCopy(Path place) {
        return copy != null && place.startsWith(Folders.real(copy.copy()));
    }

    /** Such a rule changes nothing, and yet the call would be refused if its path looked like a pattern. */
    private static boolean repeatsReadAccess(ProfileRule rule, List<ProfileRule> rules) {
        return rule.level() == Level.READ
                && rule.place() instanceof ProfileRule.Tree tree
                && tree.starts().stream()
                        .map(Path::getParent)
                        .allMatch(parent -> parent != null
                                && PermissionProfile.ruleFor(parent, rules)
                                        .filter(above -> above.level() == Level.READ)
                                        .isPresent());
    }
}
