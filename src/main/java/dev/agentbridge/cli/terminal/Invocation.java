package dev.agentbridge.cli.terminal;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.text.LocalTimes;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a command gets from the process that runs it.
 *
 * @param bridges builds the core for an environment, so that a command's flags can override variables
 */
public record Invocation(
        Environment environment, Terminal terminal, Vendors vendors, Function<Environment, Bridge> bridges) {
    public PrintStream out() {
        return terminal.out();
    }

    public Bridge bridge() {
        return bridges.apply(environment);
    }

    /** Returns the vendor whose program ran this command from its shell or its plugin, or null if a person ran it. */
    @Nullable
    public String host() {
        return vendors.hostsOf(environment).stream().findFirst().orElse(null);
    }

    /** Returns the names of the agents that a person can give a task to. */
    public List<String> agentNames() {
        return Vendors.names(vendors.askable());
    }

    public Layout layout() {
        return new Layout(environment);
    }

    public Instant now() {
        return environment.clock().instant();
    }

    /** Formats a time in the user's time zone, with its date unless that is today. */
    public String localTime(Instant moment) {
        return LocalTimes.of(moment, now());
    }
}
