package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files in which a host keeps its user's conversations, one JSON object a line. */
public interface ConversationFiles {
    /** The most that a reader holds of one line. It makes a longer line fit by shortening its strings. */
    int MAX_LINE_BYTES = 16 << 20;

    /** Lists the files of the conversations that may have taken place in this directory, without those of subagents. */
    List<Path> in(Path directory, Environment environment) throws IOException;

    /** The files of the subagents that the conversation in this file started, at any depth. */
    List<Path> subagentsOf(Path file, Environment environment) throws IOException;

    /** False if a file that {@link #in} has listed turns out to belong to another directory. This may read the file, so it
     * is called only until the latest conversation is found. */
    default boolean mayBeOf(Path directory, Path file) throws IOException {
        return true;
    }

    /** True for a conversation that the user has archived. It is handed off only if its id is given, or if there is no other. */
    default boolean isArchived(Path file) {
        return false;
    }

    /**
     * Returns a sentence on why a conversation that the host does have was not found in this directory.
     *
     * @param id empty if any conversation would have done
     */
    default Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        return Optional.empty();
    }

    /**
     * Returns a sentence on the newest file that doesn't show in which directory its conversation was held, if one has
     * changed since this time in milliseconds.
     */
    default Optional<String> unplacedSince(long time, Environment environment) throws IOException {
        return Optional.empty();
    }

    /** The sentence of {@link #whyMissing} for a conversation that belongs to this other directory. */
    static String heldIn(String directory) {
        return "That conversation was held in " + Excerpts.oneLine(directory, 300) + ". Run this there.";
    }

    /** Reads one line of a file, or any other JSON text. */
    static JsonView row(String line) {
        byte[] bytes = (line.startsWith("\uFEFF") ? line.substring(1) : line).getBytes(UTF_8);
        return JsonView.of(bytes, 0, bytes.length);
    }

    /** The other folders whose conversations {@link #in} would list too, for a host whose files don't name theirs. */
    default List<Path> lookAlikes(Path directory) {
        return List.of();
    }

    /** The conversation files anywhere below a folder, which need not exist. */
    static List<Path> below(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".jsonl")).toList();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** The id of the conversation in a file. */
    default String idOf(Path file) {
        return String.valueOf(file.getFileName()).replaceFirst("\\.jsonl$", "");
    }

    /** Opens the rows of this one file. */
    default InputStream rowsOf(Path file) throws IOException {
        return Files.newInputStream(file);
    }

    /** Opens the conversation's rows. The earliest ones may come from other files. */
    default InputStream open(Path file, Environment environment) throws IOException {
        return rowsOf(file);
    }

    /** Returns a reader that passes one file's rows to the collector, and returns true for each row of a known kind. */
    Predicate<JsonView> reader(ConversationCollector collector, Environment environment);
}
