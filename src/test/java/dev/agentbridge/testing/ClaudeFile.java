package dev.agentbridge.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows of one of Claude Code's conversation files, in the shapes that 2.1.358 writes. */
public final class ClaudeFile {
    private ClaudeFile() {}

    public static Path path(Sandbox sandbox, String id) {
        return sandbox.home()
                .resolve(".claude/projects")
                .resolve(sandbox.workspace().toString().replaceAll("[^A-Za-z0-9]", "-"))
                .resolve(id + ".jsonl");
    }

    /** A higher age makes an older file. */
    public static Path write(Sandbox sandbox, String id, int age, Object... rows) throws IOException {
        Path file = sandbox.write(
                path(sandbox, id), Stream.of(rows).map(row -> row + "\n").collect(Collectors.joining()));
        return Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(60L * age)));
    }

    public static ObjectNode user(Object content) {
        return Jsons.object(
                "type", "user", "entrypoint", "cli", "message", Jsons.object("role", "user", "content", content));
    }

    public static ObjectNode assistant(JsonNode... blocks) {
        return Jsons.object(
                "type", "assistant", "message", Jsons.object("role", "assistant", "content", List.of(blocks)));
    }

    public static ObjectNode reply(String text) {
        return assistant(Jsons.object("type", "text", "text", text));
    }

    public static ObjectNode call(String id, String tool, Object... input) {
        return assistant(Jsons.object("type", "tool_use", "id", id, "name", tool, "input", Jsons.object(input)));
    }

    public static ObjectNode result(String id, boolean failed, String text) {
        return user(
                List.of(Jsons.object("type", "tool_result", "tool_use_id", id, "is_error", failed, "content", text)));
    }
}
