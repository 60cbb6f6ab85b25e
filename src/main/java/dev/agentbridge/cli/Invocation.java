package dev.agentbridge.cli;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.vendor.Vendors;
import dev.agentbridge.vendor.host.Layout;
import java.io.PrintStream;
import java.util.function.Function;

/**
 * What a command gets from the process that runs it.
 *
 * @param bridges builds the core for an environment, so that a command's flags can override variables
 */
public record Invocation(
        Environment environment, Terminal terminal, Vendors vendors, Function<Environment, Bridge> bridges) {
    PrintStream out() {
        return terminal.out();
    }

    Bridge bridge() {
        return bridges.apply(environment);
    }

    Layout layout() {
        return new Layout(environment);
    }
}
