package dev.agentbridge.config;

import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The environment variables that the core reads. Each is read only when it is needed, so a bad value causes refusals
 * but never stops a server.
 */
public final class Settings {
    public static final String READ_ONLY = "AGENT_BRIDGE_READ_ONLY";
    public static final String MAX_AGENTS = "AGENT_BRIDGE_MAX_AGENTS";

    private final Environment environment;

    public Settings(Environment environment) {
        this.environment = environment;
    }

    public boolean readOnly() {
        return environment.flag(READ_ONLY, false);
    }

    public Optional<Integer> maxConcurrent() {
        return environment.number("AGENT_BRIDGE_MAX_CONCURRENT", 1, 1000);
    }

    /** Returns how many agents may run at once, counted across all of this user's servers. */
    public int maxAgents() {
        return environment.number(MAX_AGENTS, 1, 1000).orElse(16);
    }

    public Path workspace() {
        return environment.path("AGENT_BRIDGE_WORKSPACE").orElse(environment.workingDirectory());
    }

    public Path logFile() {
        return environment
                .path("AGENT_BRIDGE_LOG")
                .orElseGet(() -> environment.stateDirectory().resolve("log.jsonl"));
    }

    /** Returns the paths that agent-bridge itself writes to. */
    public List<Path> ownFiles() {
        try {
            return List.of(environment.stateDirectory(), logFile());
        } catch (Refusal unnameableLog) {
            return List.of(environment.stateDirectory());
        }
    }
}
