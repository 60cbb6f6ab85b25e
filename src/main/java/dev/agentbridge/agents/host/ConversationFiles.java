package dev.agentbridge.agents.host;

import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The files in which a host keeps its user's conversations, one JSON object a line. */
public interface ConversationFiles {
    /** Lists the files of the conversations that may have taken place in this directory, without those of subagents. */
    List<Path> in(Path directory, Environment environment) throws IOException;

    /** The files of the subagents that the conversation in this file started, at any depth. */
    List<Path> subagentsOf(Path file, Environment environment) throws IOException;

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

    /** Opens the conversation's rows. The earliest ones may come from other files. */
    default InputStream open(Path file, Environment environment) throws IOException {
        return Files.newInputStream(file);
    }

    /** Returns a reader that passes one file's rows to the collector, and returns true for each row of a known kind. */
    Predicate<JsonView> reader(ConversationCollector collector, Environment environment);
}
