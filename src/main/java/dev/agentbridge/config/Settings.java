package dev.agentbridge.config;

import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The variables that the core reads. Each is read when needed, so a bad one refuses calls and never stops a server. */
public record Settings(Environment environment) {
    public static final String READ_ONLY = "AGENT_BRIDGE_READ_ONLY";
    public static final String MAX_AGENTS = "AGENT_BRIDGE_MAX_AGENTS";

    public boolean readOnly() {
        return environment.flag(READ_ONLY, false);
    }

    public Optional<Integer> maxConcurrent() {
        return environment.number("AGENT_BRIDGE_MAX_CONCURRENT", 1, 1000);
    }

    /** Across all of this user's servers. */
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

    /** What agent-bridge itself writes. */
    public List<Path> ownFiles() {
        try {
            return List.of(environment.stateDirectory(), logFile());
        } catch (Refusal unnameableLog) {
            return List.of(environment.stateDirectory());
        }
    }
}
