package dev.agentbridge.workspace.copy;

import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * The files of a result as a check found them in a copy. A check that rewrites one, as a formatter may, has passed on
 * something other than what would land.
 */
public final class CheckedFiles {
    private final Path copy;
    private final Map<BytePath, Long> checksums = new TreeMap<>();

    CheckedFiles(Path copy, Collection<BytePath> files) {
        this.copy = copy;
        files.forEach(name -> checksums.put(name, checksum(name)));
    }

    /** Lists the files whose content has changed since. */
    public List<String> rewritten() {
        return checksums.entrySet().stream()
                .filter(file -> file.getValue() != checksum(file.getKey()))
                .map(file -> file.getKey().text())
                .toList();
    }

    /** Returns -1 for anything but a file that can be read. */
    private long checksum(BytePath name) {
        Path file = name.in(copy);
        if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            return -1;
        }
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            in.transferTo(OutputStream.nullOutputStream());
            return in.getChecksum().getValue();
        } catch (IOException unreadable) {
            return -1;
        }
    }
}
