package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Progress;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.Usage;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.ChatRecord;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Builds the bodies of {@code session/update} notifications. */
final class Updates {
    static final String USER = "user_message_chunk";
    static final String MESSAGE = "agent_message_chunk";
    static final String THOUGHT = "agent_thought_chunk";

    /** The prefix of the ids of tool calls that come from agent-bridge and not from the agent. */
    private static final String OURS = "agent-bridge-";

    /**
     * The fields in which secrets are not hidden. They hold protocol keywords or base64, which would be corrupted if a
     * part happened to match a secret.
     */
    private static final Set<String> NOT_PROSE =
            Set.of("sessionUpdate", "type", "kind", "status", "priority", "mimeType", "data", "blob");

    private Updates() {}

    static ObjectNode of(String kind) {
        return Json.object().put("sessionUpdate", kind);
    }

    static ObjectNode text(String kind, String text) {
        return of(kind).set("content", textBlock(text));
    }

    static ObjectNode info(ChatRecord chat) {
        return of("session_info_update")
                .put("title", chat.title())
                .put("updatedAt", chat.updatedAt().toString());
    }

    /** Makes a tool call for a step of agent-bridge's own. Showing it this way keeps it out of the agent's answer. */
    static ToolCall ownCall(ToolCall.Kind kind, String title) {
        return new ToolCall(OURS + UUID.randomUUID(), kind, title, null, null);
    }

    static boolean isOurs(JsonNode toolCall) {
        return toolCall.path("toolCallId").asText().startsWith(OURS);
    }

    /** Builds the fields that a tool call, its updates and a permission request share. ACP requires absolute paths. */
    static ObjectNode toolCall(ToolCall call, Progress progress, String markdown, Path directory) {
        ObjectNode fields = Json.object()
                .put("toolCallId", call.id())
                .put("title", call.title())
                .put("kind", wireName(call.kind()))
                .put("status", wireName(progress));
        ArrayNode content = Json.array();
        if (call.path() != null) {
            String path = absolute(call.path(), directory);
            fields.putArray("locations").addObject().put("path", path);
            if (call.edit() != null && progress != Progress.FAILED) {
                content.addObject()
                        .put("type", "diff")
                        .put("path", path)
                        .put("oldText", call.edit().oldText())
                        .put("newText", call.edit().newText());
            }
        }
        if (!markdown.isBlank()) {
            content.addObject().put("type", "content").set("content", textBlock(markdown));
        }
        // A failed call sends its content even when it is empty, to remove the diff of an edit that was never made.
        return content.isEmpty() && progress != Progress.FAILED ? fields : fields.set("content", content);
    }

    static ObjectNode plan(List<AgentEvent.Todo> todos) {
        ObjectNode plan = of("plan");
        ArrayNode entries = plan.putArray("entries");
        for (AgentEvent.Todo todo : todos) {
            // ACP's to-do list has no status for an item that the agent gave up.
            boolean dropped = todo.progress() == Progress.FAILED;
            entries.addObject()
                    .put("content", dropped ? todo.text() + " (cancelled)" : todo.text())
                    .put("priority", "medium")
                    .put("status", wireName(dropped ? Progress.COMPLETED : todo.progress()));
        }
        return plan;
    }

    /** Builds a usage update, or returns empty if the agent did not report its context window, which ACP requires. */
    static Optional<ObjectNode> usage(Usage usage, double sessionCostUsd) {
        if (usage.contextUsed() == null || usage.contextSize() == null) {
            return Optional.empty();
        }
        ObjectNode update = of("usage_update").put("used", usage.contextUsed()).put("size", usage.contextSize());
        if (sessionCostUsd > 0) {
            update.putObject("cost").put("amount", sessionCostUsd).put("currency", "USD");
        }
        return Optional.of(update);
    }

    /** Puts the text in a code fence. Editors render content as Markdown, which would mangle a program's output. */
    static String verbatim(String text) {
        if (text.isBlank()) {
            return "";
        }
        int longest = 2;
        int backticks = 0;
        for (int i = 0; i < text.length(); i++) {
            backticks = text.charAt(i) == '`' ? backticks + 1 : 0;
            longest = Math.max(longest, backticks);
        }
        String fence = "`".repeat(longest + 1);
        return fence + "\n" + text.stripTrailing() + "\n" + fence;
    }

    /** Returns a copy of an update with the keys hidden in every field that holds free text. */
    static JsonNode hidden(JsonNode node, Redaction redaction) {
        if (node.isObject()) {
            ObjectNode copy = Json.object();
            node.forEachEntry(
                    (name, value) -> copy.set(name, NOT_PROSE.contains(name) ? value : hidden(value, redaction)));
            return copy;
        } else if (node.isArray()) {
            return Json.array()
                    .addAll(node.valueStream()
                            .map(item -> hidden(item, redaction))
                            .toList());
        }
        return node.isTextual() ? TextNode.valueOf(redaction.hide(node.asText())) : node;
    }

    private static ObjectNode textBlock(String text) {
        return Json.object().put("type", "text").put("text", text);
    }

    private static String absolute(String path, Path directory) {
        try {
            return directory.resolve(path).normalize().toString();
        } catch (InvalidPathException e) {
            return path;
        }
    }

    private static String wireName(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
