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

    /**
     * Returns the chosen toolset. An invalid value selects the standard tools, and {@link #check} refuses their calls.
     */
    public static Toolset of(Environment environment) {
        return named(environment).orElse(BRIDGE);
    }

    public static void check(Environment environment) {
        if (named(environment).isEmpty()) {
            throw new Refusal(VARIABLE + " is \"" + environment.get(VARIABLE).orElse("")
                    + "\". Set it to bridge, claude-mcp-bridge or all.");
        }
    }

    /**
     * Returns how many jobs may run at once according to claude-mcp-bridge's variable, which its users can keep. If the
     * variable is unset and only that toolset is offered, claude-mcp-bridge's default of 3 applies.
     */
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
