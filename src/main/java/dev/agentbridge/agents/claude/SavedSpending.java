package dev.agentbridge.agents.claude;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.LineReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What a session's file says that one run spent. A stopped CLI prints no result, but it saves each message with its
 * final count of output tokens, and it saves the session's cost as it exits.
 */
final class SavedSpending implements LineReader.Handler {
    private static final int MOST_LINE_BYTES = 16 << 20;

    private final Set<String> messageIds;
    private final Map<String, Long> outputTokens = new HashMap<>();
    private double costBefore;
    private @Nullable Double costAfter;

    private SavedSpending(Set<String> messageIds) {
        this.messageIds = messageIds;
    }

    /** Reads about the run that printed these messages. The result is empty if the session was not saved. */
    static SavedSpending read(String session, Set<String> messageIds, Environment environment) {
        SavedSpending saved = new SavedSpending(messageIds);
        try {
            // A session that is resumed in another directory stays in the folder of its first one.
            Optional<File> file = PrivateFiles.list(
                            Claude.directory(environment).resolve("projects"))
                    .stream()
                    .map(folder -> new File(folder.toFile(), session + ".jsonl"))
                    .filter(File::isFile)
                    .max(Comparator.comparingLong(File::lastModified));
            if (file.isPresent()) {
                try (InputStream in = new FileInputStream(file.get())) {
                    LineReader.read(in, MOST_LINE_BYTES, saved);
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(SavedSpending.class).debug("Could not read the session {}", session, e);
        }
        return saved;
    }

    long outputTokens(String messageId) {
        return outputTokens.getOrDefault(messageId, 0L);
    }

    /** Returns the cost of this run alone, or null if the CLI was killed before it could save that. */
    @Nullable
    Double cost() {
        if (costAfter == null) {
            return null;
        }
        // If the total has shrunk, the CLI has begun to count from zero again.
        return costAfter < costBefore ? costAfter : costAfter - costBefore;
    }

    @Override
    public void line(byte[] bytes, int offset, int length) {
        JsonView row = JsonView.of(bytes, offset, length);
        if (row.get("type").is("assistant")) {
            JsonView message = row.get("message");
            String id = message.get("id").word();
            if (messageIds.contains(id)) {
                Long output = message.get("usage").get("output_tokens").wholeNumber();
                outputTokens.merge(id, Objects.requireNonNullElse(output, 0L), Math::max);
                costAfter = null;
            }
        } else if (row.get("type").is("cost-state")) {
            Double total = row.get("totalCostUSD").decimal();
            if (!outputTokens.isEmpty()) {
                costAfter = total;
            } else if (total != null) {
                costBefore = total;
            }
        }
    }

    @Override
    public void tooLong(String head) {}
}
