package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.codex.ProfileRule.Level;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one of the user's permission profiles lets Codex's commands do.
 *
 * @param source the file that selects the profile
 * @param network the profile's {@code network} table, or a missing node
 * @param scanDepth how deep Codex searches for files that match a pattern, or a missing node
 */
record PermissionProfile(Path source, List<ProfileRule> rules, JsonNode network, JsonNode scanDepth) {
    /** Returns the rule for the nearest place at or above this real path. Rules with a pattern are ignored. */
    Optional<ProfileRule> ruleFor(Path path) {
        return ruleFor(path, rules);
    }

    static Optional<ProfileRule> ruleFor(Path path, List<ProfileRule> rules) {
        ProfileRule nearest = null;
        int depth = -1;
        for (ProfileRule rule : rules) {
            for (Path start : rule.place().starts()) {
                boolean wins = nearest == null
                        || start.getNameCount() > depth
                        || (start.getNameCount() == depth && rule.level().compareTo(nearest.level()) > 0);
                if (wins && path.startsWith(start) && !(rule.place() instanceof ProfileRule.Matches)) {
                    nearest = rule;
                    depth = start.getNameCount();
                }
            }
        }
        return Optional.ofNullable(nearest);
    }

    /** A path that no rule covers is denied. */
    Level levelOf(Path path) {
        return ruleFor(path).map(ProfileRule::level).orElse(Level.DENY);
    }

    /** True if the profile lets Codex write in this directory, or somewhere inside it. */
    boolean opensPartOf(Path directory) {
        return Stream.concat(Stream.of(directory), rules.stream().flatMap(rule -> rule.place().starts().stream()))
                .anyMatch(place -> place.startsWith(directory) && levelOf(place) == Level.WRITE);
    }

    /**
     * Returns a profile that allows only what both this one, the user's, and the project's allow for a run in this
     * directory.
     */
    PermissionProfile narrowedBy(PermissionProfile project, Path directory) {
        List<ProfileRule> both = Stream.concat(
                        rules.stream().flatMap(rule -> project.limit(rule, directory).stream()),
                        project.rules().stream().flatMap(rule -> limit(rule, directory).stream()))
                .distinct()
                .toList();
        return new PermissionProfile(source, both, project.network(), project.scanDepth());
    }

    /**
     * Reduces another profile's rule to what this profile allows. Returns empty if the rule grants access to a place
     * that this profile denies.
     */
    private Optional<ProfileRule> limit(ProfileRule rule, Path directory) {
        ProfileRule limited = rule;
        for (Path start :
                rule.level() == Level.DENY ? List.<Path>of() : rule.place().starts()) {
            ProfileRule own = ruleFor(start).orElse(null);
            if (own == null || own.level() == Level.DENY) {
                return Optional.empty();
            }
            // A profile that is read-only merely by default doesn't forbid writing in the places where every write job
            // may write: the directory and the temporary folders.
            boolean usualPlace = start.startsWith(directory)
                    || (rule.place() instanceof ProfileRule.Named named
                            && !named.name().equals(":root"));
            boolean noObjection = usualPlace && isRoot(own) && !opensPartOf(directory);
            if (own.level() == Level.READ && !noObjection) {
                limited = rule.with(Level.READ);
            }
        }
        return Optional.of(limited);
    }

    /** Returns a new rule that a refusal will trace to the file which selects this profile. */
    ProfileRule rule(ProfileRule.Place place, Level level) {
        return new ProfileRule(place, level, source);
    }

    /** Returns a rule that denies a folder above this path. Inside such a folder, Codex can't grant read-only access. */
    Optional<ProfileRule> deniedFolderAbove(Path path) {
        return denyingRules().stream()
                .filter(rule -> rule.place() instanceof ProfileRule.Tree tree
                        && tree.starts().stream().anyMatch(start -> path.startsWith(start) && !path.equals(start)))
                .findFirst();
    }

    /**
     * Adapts a run's rules for a job that works in a copy. The workspace itself becomes read-only. It keeps its
     * denials, because the agent can still read it from the copy.
     */
    void moveToCopy(List<ProfileRule> runRules, Relocation places) {
        List<ProfileRule> moved =
                runRules.stream().flatMap(rule -> rule.inCopy(places)).toList();
        List<ProfileRule> writes = runRules.stream()
                .filter(rule -> rule.level() == Level.WRITE
                        && rule.inCopy(places).findAny().isPresent())
                .toList();
        runRules.removeAll(writes);
        // Inside a denied folder, Codex can't grant read-only access, so a workspace there stays denied.
        writes.stream()
                .filter(rule -> deniedFolderAbove(rule.place().starts().get(0)).isEmpty())
                .forEach(rule -> runRules.add(rule.with(Level.READ)));
        runRules.addAll(moved);
        boolean topIsClosed = levelOf(Folders.real(places.original())) == Level.DENY;
        Path copy = Folders.real(places.copy());
        if (!topIsClosed || levelOf(copy) != Level.DENY) {
            runRules.add(rule(ProfileRule.Tree.at(copy), topIsClosed ? Level.DENY : Level.READ));
        }
    }

    List<ProfileRule> denyingRules() {
        return rules.stream().filter(rule -> rule.level() == Level.DENY).toList();
    }

    List<Denial> denials() {
        List<Denial> denials = new ArrayList<>();
        for (ProfileRule rule : denyingRules()) {
            if (rule.place() instanceof ProfileRule.Matches matches) {
                denials.add(new Denial(rule.source(), Globs.matcher(matches.folder(), matches.glob())::matches));
            } else {
                denials.add(new Denial(
                        rule.source(),
                        file -> rule.place().starts().stream().anyMatch(file::startsWith)
                                && levelOf(file) == Level.DENY));
            }
        }
        if (rules.stream().noneMatch(PermissionProfile::isRoot)) {
            denials.add(new Denial(source, file -> ruleFor(file).isEmpty()));
        }
        return denials;
    }

    private static boolean isRoot(ProfileRule rule) {
        return rule.place() instanceof ProfileRule.Named named && named.name().equals(":root");
    }
}
