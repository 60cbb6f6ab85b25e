package dev.agentbridge;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.vendor.claude.ClaudeAgent;
import dev.agentbridge.vendor.cursor.AgentLocal;
import dev.agentbridge.vendor.cursor.CursorAgent;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The one place that names the agents. */
public final class Wiring implements AutoCloseable {
    private final List<Bridge> made = new CopyOnWriteArrayList<>();

    public Bridge bridge(Environment environment) {
        ProcessRunner processes = new ProcessRunner(environment);
        Bridge bridge = new Bridge(
                environment,
                processes,
                List.of(
                        new CursorAgent(environment, processes),
                        new ClaudeAgent(environment, processes),
                        new AgentLocal(environment, processes)));
        made.add(bridge);
        bridge.tidy();
        return bridge;
    }

    /** Ends the jobs of every bridge made here. */
    @Override
    public void close() {
        made.forEach(Bridge::close);
    }
}
