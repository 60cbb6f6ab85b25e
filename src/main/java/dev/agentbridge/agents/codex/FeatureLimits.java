package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The individual settings with which the user has switched off or limited something that Codex does by default. */
record FeatureLimits(CodexSettings settings, Brief brief) {
    /**
     * Only known keys are passed on, because Codex merely warns of an unknown key in its file, but rejects one on its
     * command line.
     */
    private static final List<String> SWITCHES = List.of(
            "allow_login_shell",
            "include_environment_context",
            "agents.enabled",
            "feedback.enabled",
            "memories.generate_memories",
            "features.shell_tool",
            "features.shell_snapshot",
            "features.view_image",
            "features.image_generation",
            "features.multi_agent",
            "features.goals",
            "features.browser_use",
            "features.browser_use_external",
            "features.computer_use",
            "features.fast_mode",
            "features.ultrafast_mode",
            "features.skill_mcp_dependency_install");

    private static final List<String> LIMITS =
            List.of("project_doc_max_bytes", "agents.max_threads", "agents.max_depth", "tools.web_search");

    private static final List<String> OFF_WHEN_NONE = List.of("history.persistence", "otel.metrics_exporter");

    void check() {
        settings.withoutProject().setting("/profile").ifPresent(layer -> {
            throw new Refusal(
                    layer.file() + " selects a profile with `profile =`, which Codex no longer accepts, so"
                            + " we can't tell what it denies. Move that profile's settings to the top level, and remove the line.");
        });
        if (brief.options().web() && webSearch().equals("disabled")) {
            throw new Refusal(
                    settings.setting("/web_search").orElseThrow().file()
                            + " switches Codex's web search off. Leave out web, change web_search there, or ask another agent.");
        }
        if (brief.access().mayWrite() && asksBeforeCommands()) {
            throw new Refusal(Codex.configFile(settings.environment()) + " marks " + settings.root()
                    + " as untrusted, so Codex must ask before each edit, and nobody is there to answer."
                    + " Change its trust_level, or ask another agent.");
        }
    }

    /**
     * True if Codex would ask before it runs a command. It does so by default in a project that the user distrusts, and
     * {@code codex exec} answers each such question with no.
     */
    boolean asksBeforeCommands() {
        return settings.isDistrusted() && settings.setting("/approval_policy").isEmpty();
    }

    /** Returns the settings to pass with {@code -c}, by key. */
    Map<String, JsonNode> toKeep() {
        Map<String, JsonNode> kept = new LinkedHashMap<>();
        kept.put("web_search", TextNode.valueOf(brief.options().web() ? webSearch() : "disabled"));
        SWITCHES.stream()
                .filter(key -> settings.isOff(pointer(key))
                        || settings.withoutProject().isOff(pointer(key)))
                .forEach(key -> kept.put(key, BooleanNode.FALSE));
        LIMITS.forEach(key -> kept.put(key, settings.value(pointer(key))));
        OFF_WHEN_NONE.stream()
                .filter(key -> settings.value(pointer(key)).asText().equals("none"))
                .forEach(key -> kept.put(key, TextNode.valueOf("none")));
        ArrayNode skills = Json.array();
        settings.withoutProject()
                .value("/skills/config")
                .valueStream()
                .filter(skill -> !skill.path("enabled").asBoolean(true))
                .forEach(skills::add);
        if (!skills.isEmpty()) {
            kept.put("skills.config", skills);
        }
        return kept;
    }

    /** Returns the user's mode of web search, which may limit Codex to cached pages. */
    private String webSearch() {
        return settings.value("/web_search").asText("live");
    }

    private static String pointer(String key) {
        return "/" + key.replace('.', '/');
    }
}
