package dev.agentbridge.workspace;

import dev.agentbridge.disk.Repositories;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;

/** Which paths a scan reads. */
interface Scope {
    Decision judge(BytePath name, Path path, Stat stat);

    enum Decision {
        COVER,
        SKIP,
        SKIP_REPOSITORY
    }

    /** What the first snapshot of a run covers. */
    static Scope atStart(Ignored ignored, SnapshotLimits limits) {
        return (name, path, stat) -> {
            if (ignored.lists(name) || (stat.kind() == Entry.Kind.FILE && stat.size() > limits.fileBytes())) {
                return Decision.SKIP;
            }
            boolean nested = stat.kind() == Entry.Kind.DIRECTORY && Repositories.isTop(path);
            return nested ? Decision.SKIP_REPOSITORY : Decision.COVER;
        };
    }

    /**
     * What the second covers. A path keeps its first verdict whatever the run did to the ignore rules, and a skipped
     * one keeps it under a new name too: otherwise {@code .env} would look added, and undo would delete it.
     */
    static Scope atEnd(Snapshot before, Ignored ignored, SnapshotLimits limits) {
        Set<Long> skipped = before.entries().values().stream()
                .filter(Entry::isSkipped)
                .map(Entry::stamp)
                .collect(Collectors.toSet());
        Scope forNewPaths = atStart(ignored, limits);
        return (name, path, stat) -> {
            Entry first = before.get(name);
            if (first != null && first.isSkipped()) {
                return first.kind() == Entry.Kind.REPOSITORY ? Decision.SKIP_REPOSITORY : Decision.SKIP;
            }
            if (first != null && first.stamp() == stat.stamp()) {
                return Decision.COVER;
            }
            if (skipped.contains(stat.identity()) || stat.size() > limits.grownFileBytes()) {
                return Decision.SKIP;
            }
            if (first != null) {
                return Decision.COVER;
            }
            return ignored.hides(name) ? Decision.SKIP : forNewPaths.judge(name, path, stat);
        };
    }

    /** What an undo must look at: the changed paths, and the directories above them. */
    static Scope forUndo(Delta delta, SnapshotLimits limits) {
        Set<BytePath> names = delta.reach();
        return (name, path, stat) -> {
            if (!names.contains(name) || stat.size() > limits.grownFileBytes()) {
                return Decision.SKIP;
            }
            boolean added =
                    stat.kind() == Entry.Kind.DIRECTORY && !delta.before().isDirectory(name);
            return added && Repositories.isTop(path) ? Decision.SKIP_REPOSITORY : Decision.COVER;
        };
    }
}
