package dev.agentbridge.core;

import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.vendor.Agent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The agents that this build knows, by name. */
final class Agents {
    private final Map<String, Agent> byName = new LinkedHashMap<>();

    Agents(List<Agent> agents) {
        for (Agent agent : agents) {
            byName.put(agent.name(), agent);
        }
    }

    Agent named(String name) {
        Agent agent = byName.get(name);
        if (agent == null) {
            throw new Refusal("There is no agent \"" + Excerpts.oneLine(name, 60) + "\". Use one of: "
                    + String.join(", ", names()) + ".");
        }
        return agent;
    }

    Set<String> names() {
        return byName.keySet();
    }

    /** Probes the agents on a subscription side by side. */
    List<AgentHealth> health() {
        List<CompletableFuture<AgentHealth>> probes = onSubscription().stream()
                .map(agent -> CompletableFuture.supplyAsync(
                        agent::health, probe -> Daemons.thread("health", probe).start()))
                .toList();
        return probes.stream().map(CompletableFuture::join).toList();
    }

    List<Agent> onSubscription() {
        return byName.values().stream()
                .filter(agent -> agent.features().onSubscription())
                .toList();
    }
}
