package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;

/** The settings that can rule a call out, and those whose value depends on the call as well as on the user. */
record FeatureLimits(CodexSettings settings, Brief brief) {
    void check() {
        settings.withoutProject().setting("/profile").ifPresent(layer -> {
            throw new Refusal(
                    layer.file() + " selects a profile with `profile =`, which Codex no longer accepts, so"
                            + " we can't tell what it denies. Move that profile's settings to the top level, and remove the line.");
        });
        if (brief.options().web() && webSearch().equals("disabled")) {
            throw new Refusal(
                    settings.setting("/web_search").orElseThrow().file() + " switches Codex's web search off. "
                            + Advice.LEAVE_OUT_WEB + " change web_search there, or ask another agent.");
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
}
