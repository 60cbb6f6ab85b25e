package dev.agentbridge.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An agent and, optionally, one of its models; written {@code agent} or {@code agent:model}. */
public record Target(String agent, @Nullable String model) {
    public static Target parse(String text) {
        int colon = text.indexOf(':');
        String agent = colon < 0 ? text : text.substring(0, colon);
        String model = colon < 0 ? "" : text.substring(colon + 1).strip();
        return new Target(agent.strip(), model.isEmpty() ? null : model);
    }

    /**
     * Returns the model id without surrounding spaces. Returns empty unless it is one line of 1 to 200 characters that
     * a CLI could not mistake for a flag.
     */
    public static Optional<String> modelId(String given) {
        return Optional.of(given.strip()).filter(id -> id.matches("(?!-)\\P{Cc}{1,200}"));
    }

    @Override
    public String toString() {
        return model == null ? agent : agent + ":" + model;
    }
}
