package dev.agentbridge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.Wiring;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.mcp.McpDoor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;

/** An MCP server on a thread of this JVM, which costs a fraction of one that is a process. */
final class ServerHere implements AutoCloseable {
    private final Pipe requests;
    private final Pipe replies;
    private final Thread thread;

    ServerHere(Environment environment) {
        try {
            requests = Pipe.open();
            replies = Pipe.open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        thread = new Thread(() -> serve(environment), "server-here");
        thread.start();
    }

    OutputStream stdin() {
        return Channels.newOutputStream(requests.sink());
    }

    InputStream stdout() {
        return Channels.newInputStream(replies.source());
    }

    /** Ends the server as a client does that goes away. */
    @Override
    public void close() throws IOException {
        requests.sink().close();
        Waits.until("the server ends", () -> !thread.isAlive());
        requests.source().close();
    }

    private void serve(Environment environment) {
        try (PrintStream out = new PrintStream(Channels.newOutputStream(replies.sink()), true, UTF_8);
                Wiring wiring = new Wiring(Wiring.VENDORS)) {
            Terminal terminal = new Terminal(Channels.newInputStream(requests.source()), out, System.err, false);
            McpDoor.serve(environment, terminal, wiring.bridge(environment));
        }
    }
}
