package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A {@link WriteFolder} while its store's lock is held. Don't keep one beyond the task that was given it. */
public final class LockedFolder extends WriteFolder {
    private final LockedStore lockedStore;

    LockedFolder(LockedStore lockedStore, WriteFolder folder) {
        super(folder.store(), folder.directory());
        this.lockedStore = lockedStore;
    }

    /** The lock is held already, and waiting for it again would never end. */
    @Override
    public <T> T locked(SnapshotStore.Task<LockedFolder, T> task) throws IOException {
        return task.run(this);
    }

    public LockedStore lockedStore() {
        return lockedStore;
    }

    public ObjectStore objects() {
        return lockedStore.objects();
    }

    public void save(WriteRecord record) throws IOException {
        RecordFiles.write(recordFile(), record);
    }

    public void write(Part part, Snapshot snapshot) throws IOException {
        snapshot.write(file(part));
    }

    /** Stores the write's first snapshot, which also becomes the store's latest. */
    public void writeStart(Snapshot snapshot) throws IOException {
        write(Part.START, snapshot);
        lockedStore.saveLatest(snapshot, file(Part.START));
    }

    public void delete(Part part) throws IOException {
        Files.deleteIfExists(file(part));
    }

    /** A folder for temporary files, which exists only within {@link #withScratch}. */
    public Path scratch() {
        return directory().resolve("scratch");
    }

    public <T> T withScratch(IoTask<T> task) throws IOException {
        PrivateFiles.deleteTree(scratch());
        try {
            return task.run();
        } finally {
            PrivateFiles.deleteTree(scratch());
        }
    }

    void deletePatches() throws IOException {
        for (Path file : PrivateFiles.list(directory())) {
            if (file.getFileName().toString().startsWith("patch")) {
                Files.delete(file);
            }
        }
    }

    /** The record goes first, so that a kill can't leave a write that looks whole and lacks its snapshots. */
    void deleteAll() throws IOException {
        Files.deleteIfExists(recordFile());
        PrivateFiles.deleteTree(directory());
    }
}
