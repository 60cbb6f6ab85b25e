package dev.agentbridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Vendor;
import dev.agentbridge.cli.Cli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.mcp.McpDoor;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.text.Screen;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Serves MCP when a program starts it without arguments, and runs a command otherwise. */
public final class Main {
    private static final int FILE_TYPE = 0170000;
    private static final int CHARACTER_DEVICE = 0020000;
    private static final int WAIT_FOR_REQUEST_MILLIS = 300;
    private static final int POLL_MILLIS = 10;

    private Main() {}

    public static void main(String[] arguments) {
        start(JavaProgram.exactArguments(arguments), Wiring.VENDORS);
    }

    static void start(String[] given, List<Vendor> vendors) {
        // A person who types the bare name would only see a server hang.
        boolean isTyped = given.length == 0 && stdoutIsScreen() && onTerminal() && !requestArrives();
        String[] arguments = isTyped ? new String[] {"help"} : given;
        boolean command = arguments.length > 0;
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
        Terminal terminal = new Terminal(
                System.in,
                command && stdoutIsScreen() ? new Screen(out) : out,
                new Screen(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8)),
                command && onTerminal());
        // stdout belongs to the protocol, so whatever a library prints goes to stderr.
        System.setOut(terminal.err());
        System.setErr(terminal.err());
        Wiring wiring = new Wiring(vendors);
        Runtime.getRuntime().addShutdownHook(new Thread(wiring::close, "shutdown"));
        System.exit(run(arguments, terminal, wiring));
    }

    /**
     * True if JSON arrives on stdin within a moment, and leaves it there to be read. A host that starts us on a
     * pseudo-terminal sends its first request at once, and nothing else tells it from a person.
     */
    private static boolean requestArrives() {
        try {
            for (int waited = 0; System.in.available() == 0; waited += POLL_MILLIS) {
                if (waited >= WAIT_FOR_REQUEST_MILLIS) {
                    return false;
                }
                Thread.sleep(POLL_MILLIS);
            }
            System.in.mark(1);
            int first = System.in.read();
            System.in.reset();
            return first == '{';
        } catch (IOException | InterruptedException e) {
            return false;
        }
    }

    /**
     * True if stdout is a terminal, whether or not stdin is one too. Output to a pipe or a file must be left unchanged,
     * byte for byte.
     */
    private static boolean stdoutIsScreen() {
        try {
            return ((int) Files.getAttribute(Path.of("/dev/fd/1"), "unix:mode") & FILE_TYPE) == CHARACTER_DEVICE;
        } catch (IOException | UnsupportedOperationException notUnix) {
            return onTerminal();
        }
    }

    /**
     * True if the standard streams are on a terminal. {@code System.console()} alone can't tell: JDK 22 to 24 return a
     * console even in a pipe, and no JDK looks at stderr.
     */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean onTerminal() {
        Console console = System.console();
        if (console == null) {
            return false;
        }
        try {
            Path stderr = Path.of("/proc/self/fd/2");
            boolean redirected = Files.isSymbolicLink(stderr)
                    && !Files.readSymbolicLink(stderr).toString().matches("/dev/(pts|tty).*");
            return !redirected
                    && (Runtime.version().feature() < 22
                            || (boolean) Console.class.getMethod("isTerminal").invoke(console));
        } catch (IOException | ReflectiveOperationException e) {
            return false;
        }
    }

    private static int run(String[] arguments, Terminal terminal, Wiring wiring) {
        Environment environment =
                Environment.withDefaults(System.getenv(), Path.of("").toAbsolutePath());
        if (arguments.length > 0) {
            return Cli.run(arguments, wiring.invocation(environment, terminal));
        }
        try {
            McpDoor.serve(environment, terminal, wiring.bridge(environment));
            return 0;
        } catch (Refusal refusal) {
            terminal.err().println("agent-bridge: " + refusal.getMessage());
            return 1;
        }
    }
}
