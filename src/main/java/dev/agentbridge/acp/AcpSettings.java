package dev.agentbridge.acp;

import dev.agentbridge.config.Environment;
import dev.agentbridge.store.ChatRecord;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the door itself needs of the settings. Those that shape a launch are read by the agent.
 *
 * @param model null leaves the choice to the configured default
 * @param models the choices that the user listed; when empty, the agent is asked
 * @param chats the directory of this agent's chats
 */
record AcpSettings(
        String agent,
        @Nullable String model,
        List<String> models,
        boolean authless,
        boolean force,
        Duration timeout,
        Path chats,
        Clock clock) {
    static final String AGENT_LOCAL = "agent-local";
    static final String PROVIDER_KEY = "CURSOR_LOCAL_AGENT_API_KEY";

    /** Long, because the person can cancel, and the clock runs while a permission dialog waits for them. */
    private static final int DEFAULT_TIMEOUT_SECONDS = 4 * 3600;

    static AcpSettings read(String agent, Environment environment) {
        return new AcpSettings(
                agent,
                environment.get("AGENT_LOCAL_MODEL").orElse(null),
                Stream.of(environment.get("AGENT_LOCAL_MODELS").orElse("").split(",", -1))
                        .map(String::strip)
                        .filter(id -> !id.isEmpty())
                        .toList(),
                environment.flag("AGENT_LOCAL_AUTHLESS", true),
                environment.flag("AGENT_LOCAL_FORCE", false),
                Duration.ofSeconds(environment
                        .number("AGENT_LOCAL_BRIDGE_TIMEOUT_SECONDS", 1, 24 * 3600)
                        .orElse(DEFAULT_TIMEOUT_SECONDS)),
                environment
                        .path("AGENT_LOCAL_BRIDGE_STATE_DIR")
                        .orElseGet(environment::stateDirectory)
                        .resolve("acp")
                        .resolve(agent),
                environment.clock());
    }

    boolean isAgentLocal() {
        return agent.equals(AGENT_LOCAL);
    }

    @Nullable
    String model(ChatRecord chat) {
        return chat.model() != null ? chat.model() : model;
    }

    boolean force(ChatRecord chat) {
        return Objects.requireNonNullElse(chat.force(), force);
    }
}
