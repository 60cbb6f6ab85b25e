package dev.agentbridge.agents;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A vendor's CLI as a program that we start. */
public interface Agent {
    VendorCli cli();

    /** A good list may be a few minutes old. An empty or failed one is never remembered. */
    ModelList models();

    /** The version and the login. Spends no tokens. */
    AgentHealth health();

    /** Prepares one run, for {@link AgentRunner}. */
    Launch launch(AgentRun run) throws IOException;

    /** Throws a {@link Refusal} for a brief that this agent can't take, though it has only options that it knows. */
    default void check(Brief brief) {}

    /**
     * What this agent would be kept from reading if the user started it by hand in that directory, by the settings
     * outside the project. Settings that may hold a denial and can't be read are a {@link Refusal} that names them.
     */
    default List<Denial> usersDenials(Path directory) {
        return List.of();
    }

    /**
     * The same for the settings that lie in this one folder of a project. It is asked about each folder above each file
     * that we may send, so it must be quick where there are none.
     */
    default List<Denial> denialsIn(Path folder) {
        return List.of();
    }

    /** Picks the variables that the user's settings hide from the commands that this agent runs in that directory. */
    default Predicate<String> hiddenVariables(Path directory) {
        return name -> false;
    }

    /** True if the CLI can tell its {@link #caps} without a model call. */
    default boolean tellsCaps() {
        return false;
    }

    /** How much of the plan's caps is spent now. Empty if the CLI doesn't tell within this time. */
    default List<CapUse> caps(Duration patience) {
        return List.of();
    }

    /** False when runs are billed to an API key or a provider that the user chose, so the plan's caps don't apply. */
    default boolean runsOnPlan() {
        return true;
    }

    /** Why the model may retain data, from a vendor that tells. It may run the CLI, so it can take seconds. */
    default Optional<String> retentionDoubt(@Nullable String model) {
        return Optional.empty();
    }

    /** Whether the usage limit that ended a run with this error leaves the plan's other models usable. */
    default boolean limitsOneModel(String error) {
        return false;
    }

    /** One name for all the ids that share a model's limit. */
    default String modelFamily(String model) {
        return model;
    }

    default Descriptor descriptor() {
        return cli().descriptor();
    }

    default String name() {
        return descriptor().name();
    }

    /** True if the user has set {@code paid_usage}, which lets a run go on when it is billed beyond the plan. */
    default boolean allowsPaidUsage() {
        return cli().allowsPaidUsage();
    }

    /** Tells the user how to install the CLI. */
    default String installAdvice() {
        return cli().advice();
    }

    /** The login that this agent's CLI runs on. */
    default Account account() {
        return new Account(name(), cli().unusualLogin().orElse(null));
    }

    /** Only looks for the executable. */
    default boolean installed() {
        return cli().find().isPresent();
    }
}
