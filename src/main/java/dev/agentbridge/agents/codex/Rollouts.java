package dev.agentbridge.agents.codex;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * The files in which Codex keeps its sessions, named {@code rollout-TIME-ID.jsonl}. When the user goes back to an
 * earlier message, the session goes on in {@code rollout-TIME-ID_PART.jsonl}. Codex may compress a file that
 * hasn't been used for a while, and moves the ones that the user archives to a folder of their own.
 */
final class Rollouts {
    static final String ID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    static final int MOST_LINE_BYTES = 16 << 20;

    static final Comparator<Path> BY_AGE =
            Comparator.<Path>comparingLong(file -> file.toFile().lastModified()).thenComparing(Path::toString);

    private static final Pattern NAME = Pattern.compile("rollout-.*?(" + ID + ")(?:_" + ID + ")?\\.jsonl(?:\\.zst)?");
    private static final String ARCHIVE = "archived_sessions";

    /** The files are stored as {@code YEAR/MONTH/DAY/FILE}. */
    private static final int DEPTH = 4;

    private final Environment environment;

    Rollouts(Environment environment) {
        this.environment = environment;
    }

    List<Path> all() throws IOException {
        return Stream.concat(below("sessions").stream(), below(ARCHIVE).stream())
                .toList();
    }

    static boolean isArchived(Path file) {
        return Folders.upFrom(file).limit(DEPTH + 1).anyMatch(folder -> folder.endsWith(ARCHIVE));
    }

    static boolean isCompressed(Path file) {
        return file.toString().endsWith(".zst");
    }

    static InputStream open(Path file) throws IOException {
        InputStream bytes = Files.newInputStream(file);
        return isCompressed(file) ? new Decompressed(bytes) : bytes;
    }

    /** The library reports damage with an unchecked exception. */
    private static final class Decompressed extends ProxyInputStream {
        Decompressed(InputStream bytes) {
            super(new ZstdInputStream(bytes));
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            try {
                return super.read(buffer, offset, length);
            } catch (MalformedInputException e) {
                throw new IOException("its compressed data is damaged", e);
            }
        }

        @Override
        public int read(byte[] buffer) throws IOException {
            return read(buffer, 0, buffer.length);
        }
    }

    private List<Path> below(String folder) throws IOException {
        Path root = Folders.real(Codex.directory(environment).resolve(folder));
        if (!Files.isDirectory(root)) {
            return List.of();
        }
        try (Stream<Path> files = Files.find(
                root,
                DEPTH,
                (file, kind) -> !kind.isDirectory() && !sessionOf(file).isEmpty())) {
            return files.toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Returns the file that Codex is writing for a session that is running. */
    Optional<Path> latest(String session) throws IOException {
        return of(session).filter(file -> !isCompressed(file)).max(BY_AGE);
    }

    Stream<Path> of(String session) throws IOException {
        return all().stream().filter(file -> sessionOf(file).equals(session));
    }

    /** Returns the session id in the file's name, or an empty string if it is not a session's file. */
    static String sessionOf(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() ? name.group(1) : "";
    }
}
