package dev.agentbridge.mcp.protocol;

import dev.agentbridge.config.Version;
import dev.agentbridge.mcp.tool.RootChooser;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.rpc.RpcChannel;
import io.modelcontextprotocol.modern.McpSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/** Serves a toolbox on a pair of streams, to clients that open with {@code initialize} and to those that don't. */
public final class StdioServer {
    private static final String NAME = "agent-bridge";

    private final InputStream in;
    private final CountDownLatch clientGone = new CountDownLatch(1);
    private final RpcChannel client;
    private final Dispatcher dispatcher;

    public StdioServer(
            InputStream in,
            PrintStream out,
            Toolbox toolbox,
            UnlistedTool unlisted,
            RootChooser chooser,
            UnaryOperator<String> instructions) {
        McpSchema.Implementation serverInfo =
                McpSchema.Implementation.builder(NAME, Version.NUMBER).build();
        SdkService modern = new SdkService(toolbox, serverInfo, instructions.apply(""));
        this.in = in;
        this.client = new RpcChannel(line -> write(line, out), SdkMapper::encode, RpcChannel.UnknownId.LEFT_OUT);
        this.dispatcher = new Dispatcher(
                new InitializeAdapter(modern, serverInfo, instructions),
                client,
                new ClientRoots(client, toolbox, chooser, ClientRoots.PATIENCE),
                new UnlistedCalls(unlisted, client));
    }

    /** Returns when the client has closed either stream. */
    public void serve() throws InterruptedException {
        // A blocked read can't be interrupted, so it runs on a daemon thread that we never have to wait for.
        Daemons.thread("mcp-stdin", this::read).start();
        clientGone.await();
    }

    /** Waits for the calls in flight to send their replies. */
    public void drain(Duration limit) throws InterruptedException {
        dispatcher.drain(limit);
    }

    private void write(byte[] line, PrintStream out) {
        out.writeBytes(line);
        if (out.checkError()) {
            clientGone.countDown();
        }
    }

    private void read() {
        try {
            client.listen(in, dispatcher);
        } catch (IOException e) {
            LoggerFactory.getLogger(StdioServer.class).warn("Can't read stdin: {}", e.toString());
        } finally {
            clientGone.countDown();
        }
    }
}
