package dev.agentbridge.disk;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds files that a running program is writing to. Replacing one would send that program's later writes to a file that
 * no longer has a name, and replacing a database without its journal corrupts it.
 */
public final class OpenFiles {
    private static final Path PROCESSES = Path.of("/proc");

    /** SQLite keeps part of a database in files with these endings while it is open, and after a crash. */
    private static final List<String> JOURNALS = List.of("-wal", "-shm", "-journal");

    private OpenFiles() {}

    /** Returns those of these real paths that can't safely be replaced or removed, even all together. */
    public static Set<Path> among(Set<Path> files) {
        boolean seesProcesses = Files.isDirectory(PROCESSES.resolve("self/fd"));
        Set<Path> inUse = seesProcesses && !files.isEmpty() ? openForWriting(files) : new HashSet<>();
        for (Path file : files) {
            for (String ending : JOURNALS) {
                File journal = new File(file + ending);
                // A journal that goes along with its database does no harm, provided that nobody has the two open.
                if (journal.length() > 0 && !(seesProcesses && files.contains(journal.toPath()))) {
                    inUse.add(file);
                }
            }
        }
        return inUse;
    }

    /** Returns the path of the database that this would be a journal of, or empty if it is not named like one. */
    public static Optional<String> databaseOf(String path) {
        return JOURNALS.stream()
                .filter(path::endsWith)
                .map(ending -> path.substring(0, path.length() - ending.length()))
                .findFirst();
    }

    private static Set<Path> openForWriting(Set<Path> files) {
        Set<Path> open = new HashSet<>();
        for (String process : names(PROCESSES)) {
            Path descriptors = PROCESSES.resolve(process + "/fd");
            for (String number : Character.isDigit(process.charAt(0)) ? names(descriptors) : List.<String>of()) {
                try {
                    Path link = descriptors.resolve(number);
                    Path file = Files.readSymbolicLink(link);
                    // The link's own permissions show how the file was opened. It is read again after those, because
                    // the process may have closed the file meanwhile, and given its number to one that it writes.
                    if (files.contains(file)
                            && Files.getPosixFilePermissions(link, LinkOption.NOFOLLOW_LINKS)
                                    .contains(PosixFilePermission.OWNER_WRITE)
                            && Files.readSymbolicLink(link).equals(file)) {
                        open.add(file);
                    }
                } catch (IOException closedMeanwhile) {
                    // A descriptor that is gone holds no file open.
                }
            }
        }
        return open;
    }

    /** The list is empty for another user's process, and for one that has exited. */
    private static List<String> names(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : List.of(names);
    }
}
