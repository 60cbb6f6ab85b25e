package dev.agentbridge.workspace.tree;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * Separates the files that a job created from those that it moved in, from an ignored directory or from outside the
 * workspace. Both look added, but a file that was moved in may exist nowhere else, so undo must not remove it.
 */
public final class MovedInFiles {
    public static final MovedInFiles UNKNOWN = new MovedInFiles(Instant.EPOCH, LongStream.empty());

    /** File times may lag by this much, because file systems read a coarser clock than ours. */
    private static final Duration TICK = Duration.ofMillis(100);

    private final Instant began;
    private final long[] covered;

    /**
     * Remembers what the first snapshot saw.
     *
     * @param began when the first snapshot began
     * @param covered the inodes of that snapshot's files, which undo puts back under their old names
     */
    MovedInFiles(Instant began, LongStream covered) {
        this.began = began;
        this.covered = covered.sorted().toArray();
    }

    public Set<BytePath> movedIn(Path root, Delta delta) {
        Set<BytePath> found = new TreeSet<>();
        if (knowsBirthTimes(root)) {
            delta.files().stream()
                    .filter(name -> delta.before().get(name) == null && existedElsewhere(name.in(root)))
                    .forEach(found::add);
        }
        return found;
    }

    /**
     * True if the file system reports when files were created. Where it doesn't, Java gives the modification time
     * instead, which is also old for a file that was just unpacked from an archive.
     */
    public static boolean knowsBirthTimes(Path directory) {
        try {
            BasicFileAttributes times = Files.readAttributes(directory, BasicFileAttributes.class);
            return times.creationTime().toMillis() > 0 && !times.creationTime().equals(times.lastModifiedTime());
        } catch (IOException gone) {
            return false;
        }
    }

    private boolean existedElsewhere(Path file) {
        try {
            Instant born = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .creationTime()
                    .toInstant();
            Stat stat = born.isBefore(began.minus(TICK)) ? Stat.of(file) : null;
            return stat != null && Arrays.binarySearch(covered, stat.inode()) < 0;
        } catch (IOException gone) {
            return false;
        }
    }
}
