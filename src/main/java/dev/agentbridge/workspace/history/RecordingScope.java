package dev.agentbridge.workspace.history;

import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Scope;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides which paths a write's snapshots cover. A path is treated in later snapshots as it was in the first, whatever
 * the job did to the ignore rules. A skipped file stays skipped even if it is renamed. Otherwise it would look like a
 * new file, and undo would delete it.
 */
public final class RecordingScope implements Scope {
    private final Snapshot first;
    private final Ignored ignored;
    private final Set<BytePath> ours;
    private final SnapshotLimits limits;
    private final Set<Long> skipped;
    private boolean takesNewRepositories = true;

    /**
     * Makes the scope for one snapshot.
     *
     * @param first the write's first snapshot, or an empty one while that is being taken
     * @param ours agent-bridge's own files, where the workspace holds the home directory or the log
     */
    public RecordingScope(Snapshot first, Ignored ignored, Set<BytePath> ours, SnapshotLimits limits) {
        this.first = first;
        this.ignored = ignored;
        this.ours = ours;
        this.limits = limits;
        this.skipped = first.entries().values().stream()
                .filter(Entry::isSkipped)
                .map(Entry::stamp)
                .collect(Collectors.toSet());
    }

    /**
     * Leaves out nested repositories that the first snapshot lacks. This is for a workspace that is too large with
     * them.
     */
    public void skipNewRepositories() {
        takesNewRepositories = false;
    }

    @Override
    public boolean enter(BytePath repository) throws IOException {
        boolean taken = takesNewRepositories || first.isDirectory(repository);
        if (taken) {
            ignored.addRepository(repository);
        }
        return taken;
    }

    @Override
    public Decision judge(BytePath name, Stat stat) throws IOException {
        Entry known = first.get(name);
        if (known != null && known.isSkipped()) {
            return Decision.SKIP;
        }
        if (known != null && known.stamp() == stat.stamp()) {
            return known.withheld() ? Decision.WITHHOLD : Decision.COVER;
        }
        if (skipped.contains(stat.identity()) || ours.contains(name) || stat.size() > limits.grownFileBytes()) {
            return Decision.SKIP;
        }
        boolean isDirectory = stat.kind() == Entry.Kind.DIRECTORY;
        if (name.isGit()) {
            // A submodule's .git file ties it to its history, so that file is stored, to be removed and restored with
            // the submodule.
            return isDirectory || name.equals(BytePath.GIT) ? Decision.SKIP : Decision.WITHHOLD;
        }
        if (known != null && (isDirectory || !known.withheld())) {
            return Decision.COVER;
        }
        if (!isDirectory && stat.size() > limits.fileBytes()) {
            return Decision.SKIP;
        }
        if (known != null) {
            return Decision.WITHHOLD;
        }
        ignored.read();
        if (first.entries().isEmpty() ? ignored.lists(name) : ignored.hides(name)) {
            return isDirectory || stat.size() > SnapshotLimits.IGNORED_FILE_BYTES
                    ? Decision.SKIP
                    : Decision.WITHHOLD_IF_ROOM;
        }
        return Decision.COVER;
    }
}
