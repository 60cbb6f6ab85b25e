package dev.agentbridge.workspace.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.apache.commons.io.function.IOFunction;

/** A {@link WriteFolder} while its store's lock is held. Don't keep one beyond the task that was given it. */
public final class LockedFolder extends WriteFolder {
    private final LockedStore lockedStore;

    LockedFolder(LockedStore lockedStore, WriteFolder folder) {
        super(folder.store(), folder.directory());
        this.lockedStore = lockedStore;
    }

    /** The lock is held already, and waiting for it again would never end. */
    @Override
    public <T> T locked(IOFunction<LockedFolder, T> task) throws IOException {
        return task.apply(this);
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

    /** Notes that this is happening now, and so after all that any other write has noted. */
    public void note(Event event) throws IOException {
        PrivateFiles.replace(
                file(event), Long.toString(store().nextTime().toEpochMilli()).getBytes(UTF_8));
    }

    /**
     * Removes the folder of a read that changed nothing. A store without folders is pruned at once, and its cache with it,
     * so one empty folder for each day stays behind, and expires as a write would.
     */
    public void forget() throws IOException {
        PrivateFiles.createDirectories(
                store().folderOf("reads-" + LocalDate.now(ZoneOffset.UTC)).directory());
        deleteAll();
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

    public void deletePatches() throws IOException {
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
