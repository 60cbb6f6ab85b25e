package dev.agentbridge.agents.host;

import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** Reads and writes files that belong to the user, whose links and permissions must survive. */
public final class UserFiles {
    private static final int MAX_LINKS = 40;

    private UserFiles() {}

    /** Returns the file's bytes, or empty if there is no such file. */
    public static Optional<byte[]> read(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException(file + " is not a regular file");
        }
        try {
            return Optional.of(Files.readAllBytes(file));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    public static boolean holds(Path file, byte[] content) throws IOException {
        return read(file).filter(present -> Arrays.equals(present, content)).isPresent();
    }

    /** Replaces the file that the path leads to, by rename. A new file is owner-only. */
    public static void write(Path file, byte[] content) throws IOException {
        Path target = target(file);
        if (isReadOnly(target)) {
            throw new IOException(target + " is read-only");
        }
        if (OperatingSystem.WINDOWS || !Files.exists(target)) {
            PrivateFiles.replace(target, content);
            return;
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(target);
        PrivateFiles.replace(target, content);
        Files.setPosixFilePermissions(target, permissions);
    }

    /** True for a file that we must not replace. Its permissions count even for root, who could write it all the same. */
    public static boolean isReadOnly(Path file) throws IOException {
        return Files.exists(file)
                && (!Files.isWritable(file)
                        || (!OperatingSystem.WINDOWS
                                && !Files.getPosixFilePermissions(file).contains(PosixFilePermission.OWNER_WRITE)));
    }

    /** Returns the file that a chain of links leads to, even if that file doesn't exist yet. */
    public static Path target(Path file) throws IOException {
        Path target = file;
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new IOException(file + " is a loop of symbolic links");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return target;
    }

    public static void deleteIfEmpty(Path directory) throws IOException {
        if (Files.isDirectory(directory, LinkOption.NOFOLLOW_LINKS)
                && PrivateFiles.list(directory).isEmpty()) {
            Files.delete(directory);
        }
    }
}
