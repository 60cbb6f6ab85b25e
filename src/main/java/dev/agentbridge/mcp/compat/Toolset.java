package dev.agentbridge.mcp.compat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import java.util.Optional;
import java.util.stream.Stream;

/** The values of {@code AGENT_BRIDGE_TOOLSET}, which offers this package's tools beside the standard ones or alone. */
public enum Toolset {
    BRIDGE,
    CLAUDE_MCP_BRIDGE,
    ALL;

    private static final String VARIABLE = "AGENT_BRIDGE_TOOLSET";

    /** A faulty value gives the standard tools, whose calls {@link #check} then refuses. */
    public static Toolset of(Environment environment) {
        return named(environment).orElse(BRIDGE);
    }

    public static void check(Environment environment) {
        if (named(environment).isEmpty()) {
            throw new Refusal(VARIABLE + " is \"" + environment.get(VARIABLE).orElse("")
                    + "\". Set it to bridge, claude-mcp-bridge or all.");
        }
    }

    /** Users of claude-mcp-bridge keep that tool's variable, and with its toolset its default. */
    public static Optional<Integer> maxConcurrent(Environment environment) {
        return environment
                .number("CLAUDE_MAX_CONCURRENT", 1, 1000)
                .or(() -> of(environment) == CLAUDE_MCP_BRIDGE ? Optional.of(3) : Optional.empty());
    }

    public boolean hasStandardTools() {
        return this != CLAUDE_MCP_BRIDGE;
    }

    private static Optional<Toolset> named(Environment environment) {
        String name = environment.get(VARIABLE).orElse("bridge");
        return Stream.of(values())
                .filter(toolset -> toolset.name().replace('_', '-').equalsIgnoreCase(name))
                .findFirst();
    }
}
