package dev.agentbridge.disk;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Creates files and directories that only their owner can read. */
public final class PrivateFiles {
    private static final boolean POSIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("posix");

    private static final Pattern DRAFT = Pattern.compile("\\..+\\.[0-9a-f]{1,16}\\.tmp");

    private PrivateFiles() {}

    public static Path createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Path top = Folders.upFrom(directory)
                    .takeWhile(at -> !Files.exists(at))
                    .reduce(directory, (inner, outer) -> outer);
            WindowsAccess.restrict(Files.createDirectories(top, mode("rwx------")));
            Files.createDirectories(directory, mode("rwx------"));
        }
        return directory;
    }

    /** Opens a file, creating it and its directories when they are missing. */
    public static FileChannel open(Path file, StandardOpenOption... options) throws IOException {
        createDirectories(parentOf(file));
        Set<StandardOpenOption> all = new HashSet<>(List.of(options));
        all.add(StandardOpenOption.CREATE);
        return FileChannel.open(file, all, mode("rw-------"));
    }

    /**
     * Replaces a file's content. Readers see the old content or the new, never a part, even if the disk is full or this
     * process is killed.
     */
    public static void replace(Path file, byte[] content) throws IOException {
        replace(file, content, /* durably= */ false);
    }

    /** Like {@link #replace}, but the content is on the disk before it takes the old one's place, so a power cut can't empty the file. */
    public static void replaceDurably(Path file, byte[] content) throws IOException {
        replace(file, content, /* durably= */ true);
    }

    private static void replace(Path file, byte[] content, boolean durably) throws IOException {
        Path draft = file.resolveSibling("." + file.getFileName() + "."
                + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        try {
            open(draft, StandardOpenOption.WRITE).close();
            // We use a stream because an interrupt would close a channel in mid-write. We append because ext4 flushes a
            // file that was truncated.
            try (FileOutputStream out = new FileOutputStream(draft.toFile(), true)) {
                out.write(content);
                if (durably) {
                    out.getFD().sync();
                }
            }
            BusyFiles.rename(draft, file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /**
     * Removes the temporary files that {@link #replace} left when its process was killed. Directories named in
     * {@code skipped} are not searched.
     */
    public static void removeDrafts(Path root, Instant olderThan, Set<String> skipped) throws IOException {
        for (Path entry : list(root)) {
            String name = String.valueOf(entry.getFileName());
            if (DRAFT.matcher(name).matches()) {
                if (entry.toFile().lastModified() <= olderThan.toEpochMilli()) {
                    Files.deleteIfExists(entry);
                }
            } else if (!skipped.contains(name) && Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                removeDrafts(entry, olderThan, skipped);
            }
        }
    }

    /**
     * Deletes a tree, read-only folders included, without following links. It is not an error if the tree is already
     * gone.
     */
    public static void deleteTree(Path root) throws IOException {
        if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS) && !isJunction(root)) {
            if (POSIX && !(Files.isWritable(root) && Files.isReadable(root) && Files.isExecutable(root))) {
                Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
            }
            for (Path child : list(root)) {
                deleteTree(child);
            }
        }
        BusyFiles.delete(root);
    }

    /** A junction is a kind of link on Windows that Java reports as a directory. */
    private static boolean isJunction(Path directory) throws IOException {
        return OperatingSystem.WINDOWS
                && Files.readAttributes(directory, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                        .isOther();
    }

    /** Returns a directory's entries, or an empty list if the directory is missing. */
    public static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static Path parentOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }

    private static FileAttribute<?>[] mode(String permissions) {
        return POSIX
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }
}
