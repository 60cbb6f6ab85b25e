package dev.agentbridge.mcp.compat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.ToolChoice;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code CLAUDE_*} variables as they apply to one tool. */
record CompatSettings(Environment environment, PromptKind kind) {
    private static final Set<String> HARMLESS_TOOLS = Set.of("Read", "Glob", "Grep", "WebSearch", "WebFetch");
    private static final String BUDGET = "CLAUDE_MAX_BUDGET_USD";

    String model() {
        return environment
                .get(variable("MODEL"))
                .or(() -> environment.get("CLAUDE_DEFAULT_MODEL"))
                .orElse("sonnet");
    }

    Optional<String> fallbackModel() {
        return Optional.of(environment.get("CLAUDE_FALLBACK_MODEL").orElse("haiku"))
                .filter(model -> !model.equalsIgnoreCase("none"));
    }

    @Nullable
    String effort() {
        String name = variable("EFFORT");
        return environment
                .get(name)
                .map(value -> read(name, value.toLowerCase(Locale.ROOT), Shape.EFFORT))
                .orElse(kind == PromptKind.SEARCH ? "medium" : null);
    }

    /** Returns the spending limit in dollars, or null if the variable is unset or zero. */
    @Nullable
    BigDecimal budget() {
        return environment
                .get(BUDGET)
                .filter(value -> !value.matches("0+(\\.0*)?"))
                .map(value -> read(BUDGET, value, Shape.DOLLARS))
                .orElse(null);
    }

    /** Returns the access that the configured tools need. We assume that a tool may write unless we know otherwise. */
    Access access() {
        return HARMLESS_TOOLS.containsAll(toolNames()) ? Access.READ : Access.FULL;
    }

    ToolChoice tools() {
        List<String> names = toolNames();
        for (String name : names) {
            if (!name.matches("[A-Za-z][A-Za-z0-9_-]*")) {
                throw new Refusal(variable("TOOLS") + " holds \"" + name
                        + "\". Set it to tool names such as Read,Grep, to default for all, or to nothing for none.");
            }
        }
        return names.contains("default") ? new ToolChoice.All() : new ToolChoice.Only(names);
    }

    private List<String> toolNames() {
        // Elsewhere an empty variable counts as unset, but here it means "no tools".
        String raw = environment.variables().get(variable("TOOLS"));
        if (raw != null && raw.isBlank()) {
            return List.of();
        }
        return environment
                .get(variable("TOOLS"))
                .map(list -> Stream.of(list.split("[,\\s]+"))
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .toList())
                .orElse(kind.defaultTools);
    }

    private String variable(String suffix) {
        return "CLAUDE_" + kind.name() + "_" + suffix;
    }

    private static <T> T read(String name, String value, Shape<T> shape) {
        T read = shape.read(value);
        if (read == null) {
            throw new Refusal(name + " is \"" + value + "\". Set it to " + shape.allowed() + ".");
        }
        return read;
    }
}
