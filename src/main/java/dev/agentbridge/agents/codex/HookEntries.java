package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonText;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Our entries in Codex's {@code hooks.json}. Codex stores the user's trust in a hook under the hook's position, as a hash
 * of its entry. So no edit here moves a hook, and any change to {@link #hook} makes every user trust it again.
 */
final class HookEntries {
    static final List<String> EVENTS = List.of(HookCalls.PROMPT, HookCalls.REQUEST);

    /** A prompt's hook lasts as long as a wait for the reset, and the longest cap is a month's. */
    static final int TIMEOUT_SECONDS = 32 * 24 * 3600;

    private static final String HOOKS = "hooks";
    private static final Pattern PROMPT_POSITION = Pattern.compile(":user_prompt_submit:(\\d{1,9}):(\\d{1,9})");

    private HookEntries() {}

    /** Adds each of our hooks after the user's own, or brings it up to date where it stands. */
    static JsonText added(JsonText file) throws IOException {
        JsonText text = file;
        for (String event : EVENTS) {
            JsonNode groups = text.get(HOOKS, event).deepCopy();
            boolean found = false;
            for (JsonNode group : groups) {
                JsonNode hooks = group.path(HOOKS);
                for (int i = 0; i < hooks.size(); i++) {
                    if (isOurs(hooks.path(i))) {
                        ((ArrayNode) hooks).set(i, hook(event));
                        found = true;
                    }
                }
            }
            text = found
                    ? text.with(groups, HOOKS, event)
                    : text.withItem(Json.object().set(HOOKS, Json.array().add(hook(event))), HOOKS, event);
        }
        return text;
    }

    /** Removes our hooks. A group that the user's later groups follow stays behind, empty, so that those keep their place. */
    static JsonText removed(JsonText file) throws IOException {
        JsonText text = file;
        for (String event : EVENTS) {
            if (!has(text.get(HOOKS, event))) {
                continue;
            }
            ArrayNode groups = text.get(HOOKS, event).deepCopy();
            for (JsonNode group : groups) {
                if (group.path(HOOKS) instanceof ArrayNode hooks) {
                    hooks.removeIf(HookEntries::isOurs);
                }
            }
            while (!groups.isEmpty()
                    && groups.get(groups.size() - 1).path(HOOKS).isEmpty()) {
                groups.remove(groups.size() - 1);
            }
            text = groups.isEmpty() ? text.without(HOOKS, event) : text.with(groups, HOOKS, event);
        }
        return text;
    }

    /** True if the file has each of our hooks as this release writes it. */
    static boolean areCurrent(JsonFile file) throws IOException {
        return Arrays.equals(file.edit(HookEntries::added).bytes(), file.bytes());
    }

    static boolean holdsNothing(JsonFile file) throws IOException {
        JsonNode root = file.get();
        return root.path(HOOKS).isEmpty() && root.size() <= 1;
    }

    /** True if our prompt hook is the one at this position, which is written as in a key of {@code hooks.state}. */
    static boolean isOursAt(Path file, String position) {
        Matcher at = PROMPT_POSITION.matcher(position);
        try {
            return at.matches()
                    && isOurs(JsonFile.read(file)
                            .get(HOOKS, HookCalls.PROMPT)
                            .path(Integer.parseInt(at.group(1)))
                            .path(HOOKS)
                            .path(Integer.parseInt(at.group(2))));
        } catch (IOException | Refusal unreadable) {
            return false;
        }
    }

    private static boolean has(JsonNode groups) {
        return groups.isArray()
                && groups.valueStream()
                        .flatMap(group -> group.path(HOOKS).valueStream())
                        .anyMatch(HookEntries::isOurs);
    }

    private static boolean isOurs(JsonNode hook) {
        return hook.path("server").asText().equals(Layout.SERVER_NAME)
                && hook.path("tool").asText().equals(HostHooks.TOOL);
    }

    private static ObjectNode hook(String event) {
        ObjectNode hook = Json.object()
                .put("type", "mcp_tool")
                .put("server", Layout.SERVER_NAME)
                .put("tool", HostHooks.TOOL)
                .put("timeout", TIMEOUT_SECONDS);
        ObjectNode input = Json.object()
                .put("event", "${hook_event_name}")
                .put("session", "${session_id}")
                .put("turn", "${turn_id}");
        if (event.equals(HookCalls.PROMPT)) {
            hook.put("statusMessage", Layout.SERVER_NAME).put("additionalContextLimit", 10_000);
            input.put("transcript", "${transcript_path}").put("cwd", "${cwd}").put("prompt", "${prompt}");
        } else {
            input.put("error", "${error}");
        }
        return hook.set("input", input);
    }
}
