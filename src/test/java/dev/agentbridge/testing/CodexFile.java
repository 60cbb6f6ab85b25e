package dev.agentbridge.testing;

import static dev.agentbridge.testing.Jsons.object;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;

/** A conversation's file, with rows in the shapes that Codex writes. */
public final class CodexFile {
    public static final String ID = "01a2d02e-9d86-7b40-8c2b-f6a5f277dd84";

    private final Path file;
    private final Path project;

    /** What Codex lets its model do in a turn. */
    public enum Mode {
        FULL_ACCESS,
        WORKSPACE,
        READ_ONLY,
        PLAN,
        /** A profile that writes only outside the project. Codex calls this "workspace-write" too. */
        WRITES_ELSEWHERE,
        /** The turn has no settings at all. */
        UNREADABLE
    }

    public CodexFile(Sandbox sandbox) {
        project = sandbox.workspace();
        file = sandbox.write(
                sandbox.home().resolve(".codex/sessions/2030/01/01/rollout-2030-01-01T00-00-00-" + ID + ".jsonl"), "");
        row("session_meta", object("id", ID, "cwd", project, "source", "cli"));
    }

    public Path path() {
        return file;
    }

    public void begins(String turn, String trigger, Mode mode) {
        event(
                "task_started",
                "turn_id",
                turn,
                "turn_attribution",
                object("turn_trigger", trigger),
                "collaboration_mode_kind",
                mode == Mode.PLAN ? "plan" : "default");
        if (mode != Mode.UNREADABLE) {
            String policy = mode == Mode.FULL_ACCESS
                    ? "danger-full-access"
                    : mode == Mode.READ_ONLY ? "read-only" : "workspace-write";
            row("turn_context", settings(mode).put("turn_id", turn).set("sandbox_policy", object("type", policy)));
        }
    }

    public void changesTo(Mode mode) {
        event("thread_settings_applied", "thread_settings", settings(mode));
    }

    public void user(String text) {
        event("item_completed", "item", object("type", "UserMessage", "content", List.of(object("text", text))));
    }

    public void item(JsonNode item) {
        event("item_completed", "item", item);
    }

    /** A message in the user's name. {@code kind} says who wrote it, such as "user.text". */
    public void inUsersName(String kind, String text) {
        row(
                "response_item",
                object("type", "message", "role", "user", "content", List.of(object("text", text)))
                        .set(
                                "internal_chat_message_metadata_passthrough",
                                object("content_item_kinds", List.of(kind))));
    }

    public void context(String text) {
        row("response_item", object("type", "message", "role", "developer", "content", List.of(object("text", text))));
    }

    /** {@code limit} is "codex" for the plan's own caps. */
    public void caps(String limit, int percent, Instant reset, boolean credits) {
        event(
                "token_count",
                "rate_limits",
                object(
                        "limit_id",
                        limit,
                        "primary",
                        object("used_percent", percent, "window_minutes", 300, "resets_at", reset.getEpochSecond()),
                        "credits",
                        object("has_credits", credits)));
    }

    private ObjectNode settings(Mode mode) {
        JsonNode root = object("path", object("type", "special", "value", object("kind", "root")), "access", "read");
        Path writable = mode == Mode.WRITES_ELSEWHERE ? project.resolveSibling("elsewhere") : project;
        JsonNode write = object("path", object("type", "path", "path", writable), "access", "write");
        JsonNode profile = mode == Mode.FULL_ACCESS
                ? object("type", "disabled")
                : object(
                        "type",
                        "managed",
                        "file_system",
                        object(
                                "type",
                                "restricted",
                                "entries",
                                mode == Mode.READ_ONLY ? List.of(root) : List.of(root, write)));
        ObjectNode settings = object("cwd", project, "permission_profile", profile);
        return mode == Mode.PLAN ? settings.set("collaboration_mode", object("mode", "plan")) : settings;
    }

    private void event(String type, Object... fields) {
        row("event_msg", object("type", type).setAll(object(fields)));
    }

    private void row(String type, JsonNode payload) {
        try {
            Files.writeString(file, object("type", type, "payload", payload) + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
