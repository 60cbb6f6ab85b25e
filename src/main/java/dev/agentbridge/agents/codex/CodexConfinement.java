package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.PackageCaches;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Brief;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confinement.Level;
import dev.agentbridge.process.FileSearch;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Describes the sandbox of a write, so that the check of its work can get the same. */
final class CodexConfinement {
    /** What {@code :minimal} opens in a profile that lists everything that may be read. */
    private static final List<String> SYSTEM = List.of("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc");

    private CodexConfinement() {}

    static Confinement of(CodexSettings settings, String agent, boolean confined) {
        Brief write = Brief.builder(agent, "", settings.directory())
                .access(Access.FULL)
                .confined(confined)
                .build();
        RunPermissions permissions = new RunPermissions(settings, write);
        // Of two rules for one place, the one that Codex would obey comes last.
        List<ProfileRule> rules = permissions.allRules().stream()
                .sorted(Comparator.comparing(ProfileRule::level))
                .toList();

        // Only Codex's own proxy can keep a command to some domains, so such a profile leaves the check no network.
        Confinement confinement = Confinement.closed(permissions.hasNetwork() && !permissions.limitsDomains());
        for (ProfileRule rule : rules) {
            confinement = with(confinement, rule);
        }
        for (Path guarded : guardedIn(confinement)) {
            boolean isOpened = confinement.places().get(guarded) == Level.WRITE;
            confinement = isOpened || confinement.levelOf(guarded) != Level.WRITE
                    ? confinement
                    : confinement.with(guarded, Level.READ);
        }
        return PackageCaches.openedIn(
                confinement,
                settings.environment(),
                cache -> permissions.mayOpen(cache)
                        && PermissionProfile.ruleFor(cache, rules)
                                .filter(rule -> rule.place() instanceof ProfileRule.Named)
                                .isPresent());
    }

    private static Confinement with(Confinement confinement, ProfileRule rule) {
        Level level = switch (rule.level()) {
            case READ -> Level.READ;
            case WRITE -> Level.WRITE;
            case DENY -> Level.HIDDEN;
        };
        if (rule.place() instanceof ProfileRule.Matches matches) {
            return confinement.restricting(FileSearch.of(matches.folder(), matches.glob()), level);
        }
        List<Path> places =
                rule.place() instanceof ProfileRule.Named named && named.name().equals(":minimal")
                        ? SYSTEM.stream().map(Path::of).map(Folders::real).toList()
                        : rule.place().starts();
        Confinement changed = confinement;
        for (Path place : places) {
            changed = changed.with(place, level);
        }
        return changed;
    }

    /** Codex keeps some names read-only in each writable folder, and also the folder that a {@code .git} file names. */
    private static List<Path> guardedIn(Confinement confinement) {
        return confinement.listed(Level.WRITE::equals).stream()
                .flatMap(CodexSandbox::guardedIn)
                .flatMap(path -> Stream.concat(
                        Stream.of(path),
                        path.endsWith(".git") ? Repositories.pointedAt(path).stream() : Stream.empty()))
                .toList();
    }
}
