package dev.agentbridge.acp;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.AcpVariables;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.ChatRecord;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the ACP door itself needs. Each agent reads its own settings for starting its CLI.
 *
 * @param account the name of the account that the user asked for, or null to let each chat's folder decide
 * @param byAuto true if the agent and its account came from the user's list
 * @param model the model for a chat that has not picked one, or null to use the configured default
 * @param models the models that the user listed for the editor's menu; if empty, the agent is asked for its list
 * @param chats the directory in which this agent's chats are stored
 */
record AcpSettings(
        Descriptor agent,
        @Nullable String account,
        boolean byAuto,
        @Nullable String model,
        List<String> models,
        boolean authless,
        boolean force,
        Duration timeout,
        Path chats,
        Clock clock) {
    /** The default is long because the user can cancel a turn, and time spent in a permission dialog counts too. */
    private static final int DEFAULT_TIMEOUT_SECONDS = 4 * 3600;

    static AcpSettings read(AcpAgent chosen, Environment environment) {
        Descriptor agent = chosen.descriptor();
        Path state = environment.path(AcpVariables.STATE_DIR).orElseGet(environment::stateDirectory);
        return new AcpSettings(
                agent,
                chosen.target().account(),
                chosen.byAuto(),
                environment.get(AcpVariables.MODEL).orElse(chosen.target().model()),
                environment.list(AcpVariables.MODELS),
                agent.provider() != null && environment.flag(agent.provider().authlessVariable(), true),
                environment.flag(AcpVariables.FORCE, false),
                Duration.ofSeconds(environment
                        .number(AcpVariables.TIMEOUT_SECONDS, 1, 24 * 3600)
                        .orElse(DEFAULT_TIMEOUT_SECONDS)),
                state.resolve("acp").resolve(chosen.byAuto() ? Target.AUTO : agent.name()),
                environment.clock());
    }

    Target plan() {
        return new Target(agent.name(), account, null);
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
