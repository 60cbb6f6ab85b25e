package dev.agentbridge.model;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An agent and, optionally, one of the user's accounts with it and one of its models. It is written
 * {@code agent@account:model}, where either addition may be left out.
 */
public record Target(
        String agent, @Nullable String account, @Nullable String model) {
    /** A person writes this in place of an agent's name, to get the first plan on their list that has room. */
    public static final String AUTO = "auto";

    public Target(String agent, @Nullable String model) {
        this(agent, null, model);
    }

    public static Target parse(String text) {
        int colon = text.indexOf(':');
        String plan = colon < 0 ? text : text.substring(0, colon);
        String model = colon < 0 ? "" : text.substring(colon + 1).strip();
        int at = plan.indexOf('@');
        return new Target(
                (at < 0 ? plan : plan.substring(0, at)).strip(),
                at < 0 ? null : plan.substring(at + 1).strip().toLowerCase(Locale.ROOT),
                model.isEmpty() ? null : model);
    }

    public boolean isAuto() {
        return agent.equals(AUTO);
    }

    /** Returns the agent with its account, and without the model. */
    public String plan() {
        return account == null ? agent : agent + "@" + account;
    }

    public Target withModel(@Nullable String other) {
        return new Target(agent, account, other);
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
        return model == null ? plan() : plan() + ":" + model;
    }
}
