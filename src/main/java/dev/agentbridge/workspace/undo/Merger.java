package dev.agentbridge.workspace.undo;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.Captured;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.tree.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one change out of a file that has been edited again since. */
public final class Merger {
    /** The exit code of {@code git merge-file} counts the conflicts up to this number. A higher one is an error. */
    private static final int MOST_COUNTED = 127;

    private final Git git;
    private final LockedFolder folder;
    private final @Nullable String markedAs;

    public Merger(Git git, LockedFolder folder) {
        this(git, folder, null);
    }

    /** Conflict markers call the side that is brought in {@code markedAs}. With null, no markers are written. */
    public Merger(Git git, LockedFolder folder, @Nullable String markedAs) {
        this.git = git;
        this.folder = folder;
        this.markedAs = markedAs;
    }

    /**
     * Takes the change from {@code before} to {@code after} out of {@code now}. Returns empty on a conflict, which
     * includes a binary file whose three versions all differ.
     */
    public Optional<Entry> revert(Entry now, Entry after, Entry before) throws IOException {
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
        Merged merged = mergeFile(now, after, before, List.of());
        return merged.exitCode() == 0 ? Optional.of(merged.id()) : Optional.empty();
    }

    /**
     * Like {@link #revert}, for a file in which that conflicts, and which now gets conflict markers. Null stands for a
     * file that doesn't exist, and is merged as an empty one. Returns empty if markers are not wanted or can't show the
     * conflict, as in a binary file or a link.
     */
    Optional<Entry> mark(@Nullable Entry now, @Nullable Entry after, @Nullable Entry before) throws IOException {
        if (markedAs == null || Stream.of(now, after, before).anyMatch(e -> e != null && e.kind() != Entry.Kind.FILE)) {
            return Optional.empty();
        }
        Merged merged = mergeFile(
                idOf(now), idOf(after), idOf(before), List.of("-L", "workspace", "-L", "base", "-L", markedAs));
        int mode = now != null && after != null && before != null
                ? revertMode(now, after, before)
                : Objects.requireNonNullElse(now, before).mode();
        return merged.exitCode() > 0 && merged.exitCode() <= MOST_COUNTED
                ? Optional.of(new Entry(Entry.Kind.FILE, mode, merged.id(), 0, false))
                : Optional.empty();
    }

    /** Merges a file that {@link #mark} could mark, and keeps the lines of {@code now} wherever the two collide. */
    public Entry keepingCurrentLines(@Nullable Entry now, @Nullable Entry after, @Nullable Entry before, int mode)
            throws IOException {
        String id = mergeFile(idOf(now), idOf(after), idOf(before), List.of("--ours"))
                .id();
        return new Entry(Entry.Kind.FILE, mode, id, 0, false);
    }

    private record Merged(int exitCode, String id) {}

    /** This uses merge-file, because {@code git apply -R} can revert a similar block elsewhere in the file and report success. */
    private Merged mergeFile(String now, String after, String before, List<String> options) throws IOException {
        Path merged = extract(now, "now");
        List<String> arguments = new ArrayList<>(List.of("merge-file"));
        arguments.addAll(options);
        Stream.of(merged, extract(after, "after"), extract(before, "before"))
                .forEach(file -> arguments.add(file.toString()));
        Captured merge = git.inStore(folder.store().directory())
                .withVariable("LC_ALL", "C")
                .attempt(arguments.toArray(String[]::new));
        if (merge.exitCode() > MOST_COUNTED && !merge.stderr().contains("Cannot merge binary")) {
            // A full disk must not read as a conflict.
            throw new IOException("git could not merge a file (" + Excerpts.oneLine(merge.stderr(), 300) + ")");
        }
        try (InputStream in = Files.newInputStream(merged)) {
            return new Merged(merge.exitCode(), folder.objects().addBlob(in, Files.size(merged)));
        }
    }

    private String idOf(@Nullable Entry file) throws IOException {
        return file == null ? folder.objects().addBlob(new byte[0]) : file.id();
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
