package dev.agentbridge.workspace.recording;

import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.StepsRecord;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the changes that other jobs, landings and undos made while a read ran. A write never needs this, because it
 * has its workspace to itself.
 *
 * @param began when the read's first snapshot began
 */
record OtherWrites(Path root, Delta delta, Authorship authorship, Instant began) {
    private static final Logger LOG = LoggerFactory.getLogger(OtherWrites.class);

    /** Some file systems round a file's time down by this much. */
    private static final Duration ROUNDING = Duration.ofSeconds(2);

    /** Returns those of the paths that another write accounts for. */
    Set<BytePath> among(Set<BytePath> names, WriteFolder own, Path state) throws IOException {
        Set<BytePath> claimed = new HashSet<>();
        for (SnapshotStore store : SnapshotStore.all(state)) {
            for (WriteFolder other : store.folders()) {
                try {
                    boolean running = Files.exists(other.steps()) && other.isRunning();
                    if (!other.directory().equals(own.directory())
                            && (running || other.lastUsed().isAfter(began.minus(ROUNDING)))) {
                        claimed.addAll(claimedBy(other, names, running));
                    }
                } catch (IOException unfinishedOrPruned) {
                    LOG.debug("{} accounts for no change", other.directory(), unfinishedOrPruned);
                }
            }
        }
        return claimed;
    }

    private List<BytePath> claimedBy(WriteFolder other, Set<BytePath> names, boolean running) throws IOException {
        Path top = Workspace.of(other.record()).root();
        Map<BytePath, BytePath> theirNames = new HashMap<>();
        names.forEach(name -> BytePath.under(top, name.in(root)).ifPresent(theirs -> theirNames.put(name, theirs)));
        if (theirNames.isEmpty()) {
            return List.of();
        }
        // A write stores its changes before it removes its steps, so one of the two is always there.
        Optional<StepsRecord> steps = running ? RecordFiles.read(other.steps(), StepsRecord.class) : Optional.empty();
        if (steps.isPresent()) {
            Set<BytePath> notTheirs = authorship.others(
                    delta, steps.get().footprint(), Path.of(steps.get().directory()), Instant.now());
            return theirNames.keySet().stream()
                    .filter(name -> !notTheirs.contains(name))
                    .toList();
        }
        List<Delta> written = writtenBy(other);
        return theirNames.entrySet().stream()
                .filter(name -> written.stream().anyMatch(write -> leftAsItIs(write, name.getValue(), name.getKey())))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Returns what the job wrote to its workspace, and what its undo and redo wrote. */
    private static List<Delta> writtenBy(WriteFolder other) throws IOException {
        if (other.timeOf(WriteFolder.Event.WRITTEN).isEmpty()) {
            return List.of();
        }
        Snapshot undone = other.readIfPresent(Part.UNDO_TO);
        return List.of(
                StoredChanges.read(other).own(),
                Delta.between(other.readIfPresent(Part.UNDO_FROM), undone),
                Delta.between(other.has(Part.REDO_TO) ? undone : Snapshot.EMPTY, other.readIfPresent(Part.REDO_TO)));
    }

    /** True if the write changed the path, and left it as the read's last snapshot found it. */
    private boolean leftAsItIs(Delta write, BytePath theirName, BytePath name) {
        // A skipped path has no content to compare.
        return write.uncovered().contains(theirName)
                || write.moves().containsKey(theirName)
                || (write.changed().contains(theirName)
                        && Entry.same(
                                write.after().get(theirName), delta.after().get(name)));
    }
}
