package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Choices that only some agents or doors have.
 *
 * @param schema JSON Schema text that the answer must satisfy
 * @param tools an exact list of the vendor's tools, in place of the one that follows from the access
 * @param fallbackModel the model that the vendor's CLI itself switches to when overloaded
 * @param streamText true to get text in small pieces as it is written, and not in whole messages
 * @param authless overrides the agent's own setting of that name
 */
@RecordBuilder
public record AgentOptions(
        @Nullable String effort,
        @Nullable BigDecimal maxBudgetUsd,
        @Nullable String schema,
        boolean web,
        @Nullable ToolChoice tools,
        @Nullable String fallbackModel,
        boolean persistSession,
        boolean streamText,
        List<McpServer> mcpServers,
        @Nullable Boolean authless)
        implements AgentOptionsBuilder.With {

    public static final AgentOptions DEFAULTS = builder().build();
    public static final List<String> EFFORTS = List.of("low", "medium", "high", "xhigh", "max");

    /** The options that an agent takes only if its descriptor lists them. */
    public enum Choice {
        SCHEMA("a schema"),
        EFFORT("an effort level"),
        BUDGET("a budget"),
        WEB("web access"),
        TOOLS("a tool list"),
        FALLBACK_MODEL("a fallback model");

        private final String label;

        Choice(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }
    }

    public static AgentOptionsBuilder builder() {
        return AgentOptionsBuilder.builder().persistSession(true).mcpServers(List.of());
    }

    public List<Choice> chosen() {
        return Stream.of(Choice.values())
                .filter(choice -> switch (choice) {
                    case SCHEMA -> schema != null;
                    case EFFORT -> effort != null;
                    case BUDGET -> maxBudgetUsd != null;
                    case WEB -> web;
                    case TOOLS -> tools != null;
                    case FALLBACK_MODEL -> fallbackModel != null;
                })
                .toList();
    }

    /**
     * Returns the options for a hand-over. It drops those that tune one vendor, and keeps those that the caller relies
     * on, such as a schema or a budget.
     */
    public AgentOptions forAnotherAgent() {
        return with().effort(null).fallbackModel(null).authless(null).build();
    }
}
