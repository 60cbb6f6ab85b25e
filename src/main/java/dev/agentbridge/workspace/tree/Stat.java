package dev.agentbridge.workspace.tree;

import dev.agentbridge.model.Footprint;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the file system says of one path, without following a link.
 *
 * @param kind {@code SKIPPED} for a device, pipe or socket
 * @param modified the modification time in nanoseconds, which any program can set
 * @param changed the change time in nanoseconds, which only the system can set
 */
public record Stat(Entry.Kind kind, int mode, long size, long inode, long modified, long changed) {
    public static final boolean UNIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

    private static final long SECOND = 1_000_000_000L;

    /** Reads the path's attributes, or returns null if nothing is there. */
    public static @Nullable Stat of(Path path) throws IOException {
        try {
            return UNIX ? ofUnix(path) : ofBasic(path);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    public static void setMode(Path path, int mode) throws IOException {
        if (UNIX) {
            Files.setAttribute(path, "unix:mode", mode);
        }
    }

    /** Returns a hash that stays the same when the file is renamed, and changes when it is edited. */
    public long identity() {
        return mix(mix(mix(0, inode), modified), size);
    }

    /**
     * Returns a hash that differs after any change to the file, provided that the file
     * {@link #isSettledAt was settled}.
     */
    public long stamp() {
        return mix(mix(identity(), changed), mode);
    }

    /** Returns the period in which the last change happened, as precisely as the file system records it. */
    public Footprint.Period lastChange() {
        Instant stored = Instant.EPOCH.plusNanos(changed);
        return new Footprint.Period(stored, stored.plusNanos(tick()));
    }

    /**
     * True if the file system's clock has ticked since the last change, so that the next change will get a different
     * time.
     */
    public boolean isSettledAt(Instant now) {
        return changed + tick() + SECOND / 10 < TimeUnit.MILLISECONDS.toNanos(now.toEpochMilli());
    }

    /** Some file systems round times to one or two seconds, so a time without a fraction may be that far off. */
    private long tick() {
        return changed % SECOND == 0 ? 2 * SECOND : 0;
    }

    private static Stat ofUnix(Path path) throws IOException {
        Map<String, Object> values =
                Files.readAttributes(path, "unix:mode,size,ino,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
        int mode = (Integer) Objects.requireNonNull(values.get("mode"));
        Entry.Kind kind = switch (mode & 0170000) {
            case 0100000 -> Entry.Kind.FILE;
            case 0040000 -> Entry.Kind.DIRECTORY;
            case 0120000 -> Entry.Kind.LINK;
            default -> Entry.Kind.SKIPPED;
        };
        return new Stat(
                kind,
                kind == Entry.Kind.LINK ? 0 : mode & 07777,
                (Long) Objects.requireNonNull(values.get("size")),
                (Long) Objects.requireNonNull(values.get("ino")),
                nanos((FileTime) Objects.requireNonNull(values.get("lastModifiedTime"))),
                nanos((FileTime) Objects.requireNonNull(values.get("ctime"))));
    }

    private static Stat ofBasic(Path path) throws IOException {
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        Entry.Kind kind = Entry.Kind.FILE;
        if (file.isSymbolicLink()) {
            kind = Entry.Kind.LINK;
        } else if (file.isOther()) {
            kind = Entry.Kind.SKIPPED;
        } else if (file.isDirectory()) {
            kind = Entry.Kind.DIRECTORY;
        }
        long modified = nanos(file.lastModifiedTime());
        return new Stat(kind, 0644, file.size(), nanos(file.creationTime()), modified, modified);
    }

    private static long nanos(FileTime time) {
        return time.to(TimeUnit.NANOSECONDS);
    }

    public static long mix(long hash, long value) {
        long mixed = (hash ^ value) * 0x9E3779B97F4A7C15L;
        return (mixed ^ (mixed >>> 32)) * 0xBF58476D1CE4E5B9L;
    }
}
