package dev.agentbridge.workspace.undo;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.Captured;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.tree.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes one change out of a file that has been edited again since. */
public final class Merger {

    private final Git git;
    private final LockedFolder folder;

    public Merger(Git git, LockedFolder folder) {
        this.git = git;
        this.folder = folder;
    }

    /**
     * Takes the change from {@code before} to {@code after} out of {@code now}. Returns empty on a conflict, which
     * includes a binary file whose three versions all differ.
     */
    Optional<Entry> revert(Entry now, Entry after, Entry before) throws IOException {
        if (Stream.of(now, after, before).anyMatch(entry -> entry.kind() != Entry.Kind.FILE)) {
            return Optional.empty();
        }
        int mode = revertMode(now, after, before);
        return revertContent(now.id(), after.id(), before.id())
                .map(id -> new Entry(Entry.Kind.FILE, mode, id, 0, before.withheld()));
    }

    /** Restores the permission bits that the job changed, and leaves the others as they are now. */
    static int revertMode(Entry now, Entry after, Entry before) {
        int changed = before.mode() ^ after.mode();
        return (now.mode() & ~changed) | (before.mode() & changed);
    }

    private Optional<String> revertContent(String now, String after, String before) throws IOException {
        if (now.equals(after) || now.equals(before)) {
            return Optional.of(before);
        }
        if (before.equals(after)) {
            return Optional.of(now);
        }
        // This uses merge-file, because `git apply -R` can revert a similar block elsewhere in the file and report
        // success.
        Path merged = extract(now, "now");
        Captured merge = git.inStore(folder.store().directory())
                .attempt(
                        "merge-file",
                        "-q",
                        merged.toString(),
                        extract(after, "after").toString(),
                        extract(before, "before").toString());
        if (!merge.succeeded()) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(merged)) {
            return Optional.of(folder.objects().addBlob(in, Files.size(merged)));
        }
    }

    private Path extract(String id, String name) throws IOException {
        Path file = folder.scratch().resolve(name);
        PrivateFiles.open(file, StandardOpenOption.WRITE).close();
        try (OutputStream out = Files.newOutputStream(file)) {
            folder.objects().copy(id, out);
        }
        return file;
    }
}
