package dev.agentbridge.agents.codex;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files in which Codex keeps its sessions, named {@code rollout-TIME-ID.jsonl}. When the user goes back to an
 * earlier message, the session goes on in {@code rollout-TIME-ID_PART.jsonl}.
 */
final class Rollouts {
    static final String ID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
    static final int MOST_LINE_BYTES = 16 << 20;

    static final Comparator<Path> BY_AGE =
            Comparator.<Path>comparingLong(file -> file.toFile().lastModified()).thenComparing(Path::toString);

    private static final Pattern NAME = Pattern.compile("rollout-.*?(" + ID + ")(?:_" + ID + ")?\\.jsonl");

    /** The files are stored as {@code YEAR/MONTH/DAY/FILE}. */
    private static final int DEPTH = 4;

    private final Environment environment;

    Rollouts(Environment environment) {
        this.environment = environment;
    }

    List<Path> all() throws IOException {
        Path root = Folders.real(Codex.directory(environment).resolve("sessions"));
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

    Optional<Path> latest(String session) throws IOException {
        return all().stream().filter(file -> sessionOf(file).equals(session)).max(BY_AGE);
    }

    /** Returns the session id in the file's name, or an empty string if it is not a session's file. */
    static String sessionOf(Path file) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() ? name.group(1) : "";
    }
}
