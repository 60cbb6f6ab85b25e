package dev.agentbridge.cli;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.proxy.ProxyDoor;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "proxy",
        description = "Serve the Anthropic Messages API on loopback, using Cursor's models.",
        footer = {"  agent-bridge proxy --port project", "  eval \"$(agent-bridge proxy --port project --print-env)\""})
final class ProxyCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--port",
            paramLabel = "N|project",
            converter = Port.class,
            description = "A port, 0 for any free one, or 'project' for one derived from the project's path."
                    + " Default: CURSOR_BRIDGE_PORT, or 8765.")
    private @Nullable String port;

    @Option(
            names = "--print-env",
            description = "Print the exports that point a client in this directory at the proxy.")
    private boolean printEnv;

    ProxyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        ProxyDoor door = new ProxyDoor(invocation.environment(), invocation.terminal(), port);
        if (printEnv) {
            door.printExports();
        } else {
            door.serve(invocation.bridges());
        }
        return 0;
    }

    /** Checks the port while parsing, so that an invalid one exits as wrong usage and not as a failure. */
    static final class Port implements ITypeConverter<String> {
        @Override
        public String convert(String value) {
            if (value.equals("project") || (value.matches("[0-9]{1,5}") && Integer.parseInt(value) <= 65_535)) {
                return value;
            }
            throw new TypeConversionException("a number from 0 to 65535 or the word project");
        }
    }
}
