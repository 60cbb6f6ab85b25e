package dev.agentbridge.agents;

import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confiner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A vendor's CLI as a program that we start. */
public interface Agent {
    VendorCli cli();

    /**
     * Lists the CLI's models. A list may come from a cache that is a few minutes old, but an empty or failed one is
     * never cached.
     */
    ModelList models();

    /** Reports the CLI's version and login, without spending any tokens. */
    AgentHealth health();

    /** Prepares one run, for {@link AgentRunner}. */
    Launch launch(AgentRun run) throws IOException;

    /**
     * Throws a {@link Refusal} if this agent can't take the brief. The caller has already checked that the agent
     * supports each of the brief's options.
     */
    default void check(Brief brief) {}

    /**
     * Returns the denials that would apply if the user started this agent directly in that directory, from the settings
     * outside the project. If a settings file may hold a denial and can't be read, this throws a {@link Refusal} that
     * names the file.
     */
    default List<Denial> usersDenials(Path directory) {
        return List.of();
    }

    /**
     * Returns the denials from the settings in this one folder of a project, and refuses unreadable settings as
     * {@link #usersDenials} does. It is called for every folder above every file that we may send, so it must be quick
     * when the folder has no settings.
     */
    default List<Denial> denialsIn(Path folder) {
        return List.of();
    }

    /** Names the variables that the CLI is given, including the secrets that it logs in with. */
    default Set<String> inheritedVariables() {
        return cli().variables(cli().environment(), Set.of()).keySet();
    }

    /** Where this vendor keeps a project's instructions and skills, and which of them its CLI loads by itself. */
    default Conventions conventions() {
        return Conventions.NONE;
    }

    /** Picks the variables that the user's settings hide from the commands that this agent runs in that directory. */
    default Predicate<String> hiddenVariables(Path directory) {
        return name -> false;
    }

    /**
     * Returns how the check of a write in that directory is confined, which follows from the sandbox of this agent's own
     * commands. It is empty if they have none.
     */
    default Optional<Confinement> confinement(Path directory) {
        return Optional.empty();
    }

    /**
     * Returns the sandbox that can confine this agent's writes, or empty if it has none on this system. This starts no
     * program. An agent that has one must use it whenever it launches a {@linkplain Brief#confined confined} brief.
     */
    default Optional<WriteSandbox> writeSandbox() {
        return Optional.empty();
    }

    /** Returns the CLI's sandbox, if it has one that can run any command. */
    default Optional<Confiner> confiner() {
        return Optional.empty();
    }

    /** True if the CLI can tell its {@link #caps} without a model call. */
    default boolean tellsCaps() {
        return false;
    }

    /** Returns how much of each of the plan's caps is used now, or an empty list if the CLI doesn't answer in time. */
    default List<CapUse> caps(Duration timeout) {
        return List.of();
    }

    /** False when runs are billed to an API key or a provider that the user chose, so the plan's caps don't apply. */
    default boolean runsOnPlan() {
        return true;
    }

    /**
     * Returns the reason why the vendor may retain data that is sent to this model. It is empty if there is no such
     * reason, or if the vendor doesn't say. This may run the CLI, so it can take seconds.
     */
    default Optional<String> retentionDoubt(@Nullable String model) {
        return Optional.empty();
    }

    /** True if the limit that ended a run with this error applies to one model, and leaves the plan's others usable. */
    default boolean limitsOneModel(String error) {
        return false;
    }

    /** Returns the name of the model's family. Model ids that share a limit have the same family. */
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
        return cli().account();
    }

    /** Tells the user how to log in to this agent's account. */
    default String howToLogIn() {
        return cli().howToLogIn();
    }

    /** True if the CLI's executable can be found. The CLI is not started. */
    default boolean installed() {
        return cli().find().isPresent();
    }
}
