package dev.agentbridge;

import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.claude.Claude;
import dev.agentbridge.agents.codex.Codex;
import dev.agentbridge.agents.cursor.AgentLocal;
import dev.agentbridge.agents.cursor.Cursor;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.compat.Toolset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;

/** Builds the bridges that the doors use. This is the one place that names the vendors. */
public final class Wiring implements AutoCloseable {
    public static final List<Vendor> VENDORS = List.of(Cursor.VENDOR, Claude.VENDOR, Codex.VENDOR, AgentLocal.VENDOR);

    private static final int USUAL_CONCURRENCY = 4;

    private final Vendors vendors;
    private final List<Bridge> made = new CopyOnWriteArrayList<>();

    public Wiring(List<Vendor> vendors) {
        this.vendors = new Vendors(vendors);
    }

    public Invocation invocation(Environment environment, Terminal terminal) {
        return new Invocation(environment, terminal, vendors, this::bridge);
    }

    public Bridge bridge(Environment environment) {
        IntSupplier slots = () -> new Settings(environment)
                .maxConcurrent()
                .or(() -> Toolset.maxConcurrent(environment))
                .orElse(USUAL_CONCURRENCY);
        Bridge bridge = new Bridge(environment, vendors, slots);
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
