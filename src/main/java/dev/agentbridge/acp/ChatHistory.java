package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A chat's history, stored as one file for each turn. A file's first line gives the format, and each further line is
 * one update. Only one writer ever writes to a file, so neither a half-written last line nor a second editor window can
 * damage another turn.
 */
record ChatHistory(Path directory) {
    private static final Logger LOG = LoggerFactory.getLogger(ChatHistory.class);
    private static final Pattern TURN = Pattern.compile("turn-[0-9]{6}-[0-9a-f]+\\.jsonl");
    private static final int MAX_LINE_BYTES = 2 * RpcChannel.MAX_MESSAGE_BYTES;
    private static final int JOINED_CHARS = 4096;

    /** Names the file of the next turn, which doesn't exist until something is written to it. */
    Path nextTurn() {
        List<Path> turns = turns();
        int last = turns.isEmpty()
                ? 0
                : Integer.parseInt(
                        turns.get(turns.size() - 1).getFileName().toString().substring(5, 11));
        return directory.resolve(String.format(
                Locale.ROOT,
                "turn-%06d-%08x.jsonl",
                last + 1,
                ThreadLocalRandom.current().nextInt()));
    }

    /** Returns the files of the stored turns, oldest first. */
    List<Path> turns() {
        try {
            return PrivateFiles.list(directory).stream()
                    .filter(file -> TURN.matcher(file.getFileName().toString()).matches())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            LOG.warn("The session's history can't be read: {}", e.toString());
            return List.of();
        }
    }

    /**
     * Sends the whole history to the client. A tool call that never finished, because our process was killed, is
     * reported as failed. Otherwise the editor would show it as running forever.
     */
    void replay(Consumer<JsonNode> client, Set<String> stillRunning) {
        for (Path turn : turns()) {
            Set<String> unfinished = new LinkedHashSet<>();
            read(turn, update -> {
                switch (update.path("status").asText()) {
                    case "pending", "in_progress" ->
                        unfinished.add(update.path("toolCallId").asText());
                    default -> unfinished.remove(update.path("toolCallId").asText());
                }
                client.accept(update);
            });
            unfinished.removeAll(stillRunning);
            unfinished.forEach(id -> client.accept(
                    Updates.of("tool_call_update").put("toolCallId", id).put("status", "failed")));
        }
    }

    /** Reads a turn and passes on one update at a time, so that a long history needs little memory. */
    static void read(Path turn, Consumer<JsonNode> updates) {
        TurnReader reader = new TurnReader(updates);
        try (InputStream in = Files.newInputStream(turn)) {
            LineReader.read(in, MAX_LINE_BYTES, reader);
        } catch (IOException e) {
            LOG.warn("A turn of the session's history can't be read: {}", e.toString());
        }
        reader.flush();
    }

    /** Joins the small pieces in which the agent's text was streamed. */
    private static final class TurnReader implements LineReader.Handler {
        private final Consumer<JsonNode> updates;
        private final StringBuilder text = new StringBuilder();
        private String kind = "";

        TurnReader(Consumer<JsonNode> updates) {
            this.updates = updates;
        }

        @Override
        public void line(byte[] bytes, int offset, int length) {
            try {
                add(Json.mapper().readTree(bytes, offset, length));
            } catch (IOException e) {
                LOG.debug("Skipped a damaged line of a session's history");
            }
        }

        @Override
        public void tooLong(String head) {
            LOG.warn("Skipped an oversized line of a session's history");
        }

        private void add(JsonNode update) {
            String next = update.path("sessionUpdate").asText();
            if (!next.equals(kind) || text.length() > JOINED_CHARS) {
                flush();
            }
            kind = next;
            if (kind.equals(Updates.MESSAGE) || kind.equals(Updates.THOUGHT)) {
                text.append(update.at("/content/text").asText());
            } else if (!kind.isEmpty()) {
                updates.accept(update);
            }
        }

        private void flush() {
            if (!text.isEmpty()) {
                updates.accept(Updates.text(kind, text.toString()));
                text.setLength(0);
            }
        }
    }
}
