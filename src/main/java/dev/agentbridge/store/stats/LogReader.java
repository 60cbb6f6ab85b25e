package dev.agentbridge.store.stats;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.agentbridge.json.Json;
import dev.agentbridge.text.TextDecoder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Streams the log's rows in constant memory, in whatever encoding and line endings an editor left it. */
final class LogReader {
    private static final int MAX_LINE_CHARS = 1 << 20;
    private static final int CHUNK = 8192;

    private final ObjectReader json =
            Json.mapper().reader().forType(JsonNode.class).with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);
    private final StringBuilder line = new StringBuilder();
    private final Consumer<LogEntry> rows;
    private long damaged;

    private LogReader(Consumer<LogEntry> rows) {
        this.rows = rows;
    }

    /** Returns the number of damaged lines. Blank ones aren't counted. */
    static long read(Path log, Consumer<LogEntry> rows) throws IOException {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(log))) {
            in.mark(CHUNK);
            TextDecoder.Decoded head = TextDecoder.decode(in.readNBytes(CHUNK));
            in.reset();
            return new LogReader(rows).read(new InputStreamReader(in, head.charset()));
        }
    }

    private long read(Reader text) throws IOException {
        char[] chunk = new char[CHUNK];
        for (int count = text.read(chunk); count >= 0; count = text.read(chunk)) {
            int start = 0;
            for (int i = 0; i < count; i++) {
                char c = chunk[i];
                if (c == '\n' || c == '\r' || c == '\uFEFF') {
                    append(chunk, start, i);
                    start = i + 1;
                    if (c != '\uFEFF') {
                        endLine();
                    }
                }
            }
            append(chunk, start, count);
        }
        endLine();
        return damaged;
    }

    private void append(char[] chunk, int from, int to) {
        line.append(chunk, from, Math.min(to - from, MAX_LINE_CHARS - line.length()));
    }

    private void endLine() {
        String text = line.toString();
        line.setLength(0);
        if (!text.isBlank()) {
            parse(text).ifPresentOrElse(rows, () -> damaged++);
        }
    }

    private Optional<LogEntry> parse(String text) {
        try {
            return LogEntry.of(json.readTree(text));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
