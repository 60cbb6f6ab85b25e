package dev.agentbridge.mcp.compat;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Shape;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** The three tools that start Claude, with the parameters and defaults that their callers know. */
enum PromptKind {
    QUERY(
            "Ask Claude Code for a plan, a review or an explanation. It can read the working directory.",
            List.of("Read", "Glob", "Grep"),
            Duration.ofMinutes(1)),
    SEARCH(
            "Have Claude Code search the web and answer with its source URLs.",
            List.of("WebSearch", "WebFetch"),
            Duration.ofMinutes(2)),
    STRUCTURED(
            "Get JSON from Claude Code that is validated against a schema.",
            List.of("Read", "Glob", "Grep"),
            Duration.ofMinutes(1));

    static final Parameter<String> PROMPT = required("prompt", Shape.TEXT, "Plain text, with all the context it needs");
    static final Parameter<String> SEARCH_QUERY = required("query", Shape.TEXT, "The question to research");
    static final Parameter<String> SCHEMA = required("schema", Shape.JSON_SCHEMA, "JSON Schema, as JSON text");
    static final Parameter<List<String>> FILES =
            optional("files", Shape.TEXTS, "Text or images under workingDirectory");
    static final Parameter<String> MODEL = optional("model", Shape.TEXT, "sonnet, opus, haiku or a full id");
    static final Parameter<String> SESSION = optional("sessionId", Shape.TEXT, "Continue this conversation");
    static final Parameter<Boolean> RESET = optional("resetSession", Shape.FLAG, "Forget sessionId and start afresh");
    static final Parameter<Boolean> EPHEMERAL = optional("noSessionPersistence", Shape.FLAG, "Keep no session");
    static final Parameter<String> DIRECTORY = optional("workingDirectory", Shape.TEXT, "");
    static final Parameter<Long> TIMEOUT = optional("timeout", Shape.atLeast(1), "Milliseconds, capped at 600000");
    static final Parameter<Long> WORDS = optional("maxResponseLength", Shape.atLeast(1), "Soft limit in words");
    static final Parameter<BigDecimal> BUDGET = optional("maxBudgetUsd", Shape.DOLLARS, "");
    static final Parameter<String> EFFORT = optional("effort", Shape.EFFORT, "");

    final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> defaultTools;

    final Duration defaultTimeout;

    PromptKind(String description, List<String> defaultTools, Duration defaultTimeout) {
        this.description = description;
        this.defaultTools = defaultTools;
        this.defaultTimeout = defaultTimeout;
    }

    String tool() {
        return name().toLowerCase(Locale.ROOT);
    }

    Parameter<String> prompt() {
        return this == SEARCH ? SEARCH_QUERY : PROMPT;
    }

    List<Parameter<?>> parameters() {
        return switch (this) {
            case QUERY ->
                List.of(PROMPT, FILES, MODEL, SESSION, RESET, EPHEMERAL, DIRECTORY, TIMEOUT, WORDS, BUDGET, EFFORT);
            case SEARCH -> List.of(SEARCH_QUERY, MODEL, SESSION, EPHEMERAL, DIRECTORY, TIMEOUT, WORDS, BUDGET, EFFORT);
            case STRUCTURED -> List.of(PROMPT, SCHEMA, FILES, MODEL, SESSION, EPHEMERAL, DIRECTORY, TIMEOUT, BUDGET);
        };
    }
}
