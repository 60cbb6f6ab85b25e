package dev.agentbridge.acp;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Environment;
import dev.agentbridge.store.ChatRecord;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the door itself needs of the settings. Those that shape a launch are read by the agent.
 *
 * @param model null leaves the choice to the configured default
 * @param models the choices that the user listed; when empty, the agent is asked
 * @param chats the directory of this agent's chats
 */
record AcpSettings(
        Descriptor agent,
        @Nullable String model,
        List<String> models,
        boolean authless,
        boolean force,
        Duration timeout,
        Path chats,
        Clock clock) {
    /** Long, because the person can cancel, and the clock runs while a permission dialog waits for them. */
    private static final int DEFAULT_TIMEOUT_SECONDS = 4 * 3600;

    static AcpSettings read(Descriptor agent, Environment environment) {
        Path state = environment.path(AcpVariables.STATE_DIR).orElseGet(environment::stateDirectory);
        return new AcpSettings(
                agent,
                environment.get(AcpVariables.MODEL).orElse(null),
                environment.list(AcpVariables.MODELS),
                agent.provider() != null && environment.flag(agent.provider().authlessVariable(), true),
                environment.flag(AcpVariables.FORCE, false),
                Duration.ofSeconds(environment
                        .number(AcpVariables.TIMEOUT_SECONDS, 1, 24 * 3600)
                        .orElse(DEFAULT_TIMEOUT_SECONDS)),
                state.resolve("acp").resolve(agent.name()),
                environment.clock());
    }

    boolean hasOwnProvider() {
        return agent.provider() != null;
    }

    @Nullable
    String model(ChatRecord chat) {
        return chat.model() != null ? chat.model() : model;
    }

    boolean force(ChatRecord chat) {
        return Objects.requireNonNullElse(chat.force(), force);
    }
}
