package dev.agentbridge.workspace.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A {@link SnapshotStore} while its lock is held. Don't keep one beyond the task that was given it. */
public final class LockedStore {
    private final SnapshotStore store;
    private final Path directory;

    LockedStore(SnapshotStore store) {
        this.store = store;
        this.directory = store.directory();
    }

    /** Makes the few files that git needs to take the directory for a repository, unless they exist. */
    public void create() throws IOException {
        PrivateFiles.createDirectories(directory.resolve("objects"));
        PrivateFiles.createDirectories(directory.resolve("refs"));
        if (directory.resolve("HEAD").toFile().length() == 0) {
            PrivateFiles.replace(directory.resolve("config"), "[core]\n\tbare = true\n".getBytes(UTF_8));
            PrivateFiles.replace(directory.resolve("HEAD"), "ref: refs/heads/none\n".getBytes(UTF_8));
        }
    }

    public Path directory() {
        return directory;
    }

    public ObjectStore objects() {
        return new ObjectStore(directory.resolve("objects"));
    }

    public LockedFolder folderOf(String jobId) {
        return open(store.folderOf(jobId));
    }

    LockedFolder open(WriteFolder folder) {
        return new LockedFolder(this, folder);
    }

    /** Returns the snapshot that {@link #saveLatest} stored, and throws if it is missing or damaged. */
    public Snapshot latest() throws IOException {
        return Snapshot.read(latestFile());
    }

    /** Stores the newest write's first snapshot. The next scan uses it as a cache, and pruning keeps its objects. */
    public void saveLatest(Snapshot snapshot) throws IOException {
        snapshot.write(latestFile());
    }

    /** Makes a stored snapshot the latest too. A link saves writing it twice, and neither file is ever edited in place. */
    void saveLatest(Snapshot snapshot, Path storedAt) throws IOException {
        forgetLatest();
        try {
            Files.createLink(latestFile(), storedAt);
        } catch (IOException | UnsupportedOperationException noHardLinks) {
            saveLatest(snapshot);
        }
    }

    public void forgetLatest() throws IOException {
        Files.deleteIfExists(latestFile());
    }

    /**
     * Returns the files that a scan need not read again if they look unchanged. A file whose stored object is missing
     * is left out, so that the scan stores it again. Otherwise an undo could not restore that file.
     */
    public Snapshot cache() {
        Snapshot latest = latestOrEmpty();
        ObjectStore objects = objects();
        // Nearly all of the time goes to system calls, so they are made in parallel.
        return latest.without(latest.entries().entrySet().parallelStream()
                .filter(file -> file.getValue().hasContent()
                        && !objects.has(file.getValue().id()))
                .map(Map.Entry::getKey)
                .toList());
    }

    /** Removes these writes, and every object that neither another write nor the latest snapshot needs. */
    public void remove(List<? extends WriteFolder> folders) throws IOException {
        for (WriteFolder folder : folders) {
            open(folder).deleteAll();
        }
        if (store.folders().isEmpty()) {
            PrivateFiles.deleteTree(directory);
        } else if (!folders.isEmpty()) {
            removeUnusedObjects();
        }
    }

    public void removeUnusedObjects() throws IOException {
        Set<String> needed = new HashSet<>();
        latestOrEmpty().entries().values().forEach(entry -> needed.add(entry.id()));
        for (WriteFolder folder : store.folders()) {
            for (WriteFolder.Part part : WriteFolder.Part.NEEDING_OBJECTS) {
                folder.readIfPresent(part).entries().values().forEach(entry -> needed.add(entry.id()));
            }
        }
        objects().retainOnly(needed);
    }

    private Snapshot latestOrEmpty() {
        try {
            return latest();
        } catch (IOException missingOrDamaged) {
            return Snapshot.EMPTY;
        }
    }

    private Path latestFile() {
        return directory.resolve("latest");
    }
}
