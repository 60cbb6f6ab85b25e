package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Choices that only some agents or doors have.
 *
 * @param schema JSON Schema text that the answer must satisfy
 * @param tools an exact list of the vendor's tools, in place of the one that follows from the access
 * @param fallbackModel the model that the vendor's CLI itself switches to when overloaded
 * @param streamText asks for text in small pieces as it is written, not in whole messages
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

    public static AgentOptionsBuilder builder() {
        return AgentOptionsBuilder.builder().persistSession(true).mcpServers(List.of());
    }

    /** Drops one vendor's tuning, and keeps what the caller relies on, such as a schema or a budget. */
    public AgentOptions forAnotherAgent() {
        return with().effort(null).fallbackModel(null).authless(null).build();
    }
}
