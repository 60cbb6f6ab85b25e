package dev.agentbridge.workspace.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One workspace's snapshots: a bare repository of our own, with a folder for each run. */
public record SnapshotStore(Path directory, Path lockFile) {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotStore.class);

    public static SnapshotStore of(Path root, Path state) {
        return named(SafeNames.of(BytePath.of(root).bytes()), state);
    }

    public static List<SnapshotStore> all(Path state) throws IOException {
        return PrivateFiles.list(state.resolve("snapshots")).stream()
                .filter(Files::isDirectory)
                .map(directory -> named(directory.getFileName().toString(), state))
                .toList();
    }

    /** The lock is kept elsewhere, since it must outlast the directory's removal. */
    private static SnapshotStore named(String name, Path state) {
        return new SnapshotStore(
                state.resolve("snapshots").resolve(name),
                state.resolve("locks/snapshots").resolve(name));
    }

    /** The least that git takes for a repository. */
    public void create() throws IOException {
        PrivateFiles.createDirectories(directory.resolve("objects"));
        PrivateFiles.createDirectories(directory.resolve("refs"));
        if (directory.resolve("HEAD").toFile().length() == 0) {
            PrivateFiles.replace(directory.resolve("config"), "[core]\n\tbare = true\n".getBytes(UTF_8));
            PrivateFiles.replace(directory.resolve("HEAD"), "ref: refs/heads/none\n".getBytes(UTF_8));
        }
    }

    /** Keeps other servers, and their pruning, out for the length of the task. */
    @SuppressWarnings("try")
    public <T> T locked(IoTask<T> task) throws IOException {
        return IoTask.uninterrupted(() -> {
            try (FileMutex mutex =
                    FileMutex.acquire(lockFile, new Cancellation(), () -> {}).orElseThrow()) {
                return task.run();
            }
        });
    }

    public ObjectStore objects() {
        return new ObjectStore(directory.resolve("objects"));
    }

    /**
     * The newest run's first snapshot. It spares the next run from reading every file, and keeps its objects from
     * pruning while the run may be finished again.
     */
    public Path latestFile() {
        return directory.resolve("latest");
    }

    public Snapshot latest() {
        try {
            return Snapshot.readIfPresent(latestFile());
        } catch (IOException e) {
            return Snapshot.EMPTY;
        }
    }

    public WriteFolder folderOf(String jobId) {
        return new WriteFolder(this, directory.resolve("runs").resolve(SafeNames.of(jobId)));
    }

    public List<WriteFolder> folders() throws IOException {
        return PrivateFiles.list(directory.resolve("runs")).stream()
                .map(folder -> new WriteFolder(this, folder))
                .toList();
    }

    /** Does nothing while another server is at work here. A fault in one workspace doesn't stop the others' pruning. */
    public void prune(Instant olderThan) {
        try {
            Optional<FileMutex> mutex = FileMutex.tryAcquire(lockFile);
            if (mutex.isPresent()) {
                try {
                    discard(expired(olderThan));
                } finally {
                    mutex.get().close();
                }
            }
        } catch (IOException e) {
            LOG.warn("{} was not pruned: {}", directory, IoTask.reason(e));
        }
    }

    /** For a copy's store, which has no runs. */
    public void keepOnlyLatest() throws IOException {
        locked(() -> {
            Set<String> needed =
                    latest().entries().values().stream().map(Entry::id).collect(Collectors.toSet());
            objects().retainOnly(needed);
            return needed;
        });
    }

    private List<WriteFolder> expired(Instant olderThan) throws IOException {
        List<WriteFolder> expired = new ArrayList<>();
        for (WriteFolder folder : folders()) {
            if (folder.lastUsed().isBefore(olderThan) && !folder.isRunning()) {
                expired.add(folder);
            }
        }
        return expired;
    }

    /** Removes these runs and every object that only they needed. The caller holds the lock. */
    public void discard(List<WriteFolder> folders) throws IOException {
        for (WriteFolder folder : folders) {
            folder.delete();
        }
        List<WriteFolder> kept = folders();
        if (kept.isEmpty()) {
            // First, so that a kill can't leave it naming objects that are gone.
            Files.deleteIfExists(latestFile());
            PrivateFiles.deleteTree(directory);
        } else if (!folders.isEmpty()) {
            Set<String> needed = new HashSet<>();
            latest().entries().values().forEach(entry -> needed.add(entry.id()));
            for (WriteFolder folder : kept) {
                for (Path file : folder.snapshotFiles()) {
                    Snapshot.readIfPresent(file).entries().values().forEach(entry -> needed.add(entry.id()));
                }
            }
            objects().retainOnly(needed);
        }
    }
}
