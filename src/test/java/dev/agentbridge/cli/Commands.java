package dev.agentbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.Wiring;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.text.Screen;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;

/** Runs a command line in this JVM, as {@code Main} would. */
public final class Commands {
    private Commands() {}

    public static Finished run(Sandbox sandbox, String... arguments) {
        return run(sandbox, "", false, arguments);
    }

    public static Finished run(Sandbox sandbox, String stdin, boolean interactive, String... arguments) {
        return run(sandbox, stdin, interactive, new ByteArrayOutputStream(), arguments);
    }

    public static Finished runOnAFullDisk(Sandbox sandbox, String... arguments) {
        ByteArrayOutputStream full = new ByteArrayOutputStream() {
            @Override
            public void flush() throws IOException {
                throw new IOException("No space left on device");
            }
        };
        return run(sandbox, "", false, full, arguments);
    }

    private static Finished run(
            Sandbox sandbox, String stdin, boolean interactive, ByteArrayOutputStream out, String[] arguments) {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(stdin.getBytes(UTF_8)),
                new PrintStream(out, true, UTF_8),
                new Screen(new PrintStream(err, true, UTF_8)),
                interactive);
        try (Wiring wiring = new Wiring(Wiring.VENDORS)) {
            int exitCode = Cli.run(arguments, wiring.invocation(sandbox.environment(), terminal));
            return new Finished(exitCode, out.toString(UTF_8), err.toString(UTF_8));
        }
    }
}
