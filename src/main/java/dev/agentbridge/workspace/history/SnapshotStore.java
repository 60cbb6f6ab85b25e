package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.store.Sequence;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One workspace's snapshots. It is a bare git repository of our own, with a folder for each write. Anyone may read it.
 * To change it, call {@link #locked}, which gives the {@link LockedStore} that has the changing methods.
 */
public final class SnapshotStore {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotStore.class);

    private final Path directory;
    private final Path lockFile;

    public SnapshotStore(Path directory, Path lockFile) {
        this.directory = directory;
        this.lockFile = lockFile;
    }

    public static SnapshotStore of(Path root, Path state) {
        return named(SafeNames.of(BytePath.of(root).bytes()), state);
    }

    public static List<SnapshotStore> all(Path state) throws IOException {
        return PrivateFiles.list(state.resolve("snapshots")).stream()
                .filter(Files::isDirectory)
                .map(directory -> named(directory.getFileName().toString(), state))
                .toList();
    }

    /** The lock file is outside the store's directory, because it must still exist while that directory is removed. */
    private static SnapshotStore named(String name, Path state) {
        return new SnapshotStore(
                state.resolve("snapshots").resolve(name),
                state.resolve("locks/snapshots").resolve(name));
    }

    /** Returns the next time of the sequence that all workspaces share. It is for a store under {@code snapshots/}. */
    Instant nextTime() {
        return new Sequence(directory.resolve("../..").normalize()).next(Instant.now());
    }

    public Path directory() {
        return directory;
    }

    /** Waits for the store's lock, which keeps other servers and their pruning out until the task ends. */
    @SuppressWarnings("try")
    public <T> T locked(IOFunction<LockedStore, T> task) throws IOException {
        return IoTask.uninterrupted(() -> {
            try (FileMutex mutex =
                    FileMutex.acquire(lockFile, new Cancellation(), () -> {}).orElseThrow()) {
                return task.apply(new LockedStore(this));
            }
        });
    }

    /** Like {@link #locked}, for a task that returns nothing. */
    public void change(IOConsumer<LockedStore> change) throws IOException {
        locked(store -> {
            change.accept(store);
            return store;
        });
    }

    public WriteFolder folderOf(String jobId) {
        return new WriteFolder(this, directory.resolve("runs").resolve(SafeNames.of(jobId)));
    }

    public List<WriteFolder> folders() throws IOException {
        return PrivateFiles.list(directory.resolve("runs")).stream()
                .map(folder -> new WriteFolder(this, folder))
                .toList();
    }

    /**
     * Removes the writes that were last used before this time, except those of the spared jobs. It does nothing while another server has the lock. A
     * failure is only logged, so that it doesn't stop the pruning of other workspaces.
     */
    public void prune(Instant olderThan, Set<String> sparedJobs) {
        try (FileMutex mutex = FileMutex.tryAcquire(lockFile).orElse(null)) {
            if (mutex != null) {
                new LockedStore(this).remove(expired(olderThan, sparedJobs));
            }
        } catch (IOException e) {
            LOG.warn("{} was not pruned: {}", directory, IoErrors.describe(e));
        }
    }

    private List<WriteFolder> expired(Instant olderThan, Set<String> sparedJobs) throws IOException {
        Set<Path> spared =
                sparedJobs.stream().map(job -> folderOf(job).directory()).collect(Collectors.toSet());
        List<WriteFolder> expired = new ArrayList<>();
        for (WriteFolder folder : folders()) {
            if (folder.lastUsed().isBefore(olderThan) && !spared.contains(folder.directory()) && !folder.isRunning()) {
                expired.add(folder);
            }
        }
        return expired;
    }
}
