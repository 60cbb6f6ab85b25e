package dev.agentbridge.acp;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.rpc.RpcChannel;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the Agent Client Protocol, version 1, on stdin and stdout. */
public final class AcpDoor {
    private static final Logger LOG = LoggerFactory.getLogger(AcpDoor.class);

    /** How long we wait for cancelled turns to respond. A client that closed our stdin may still read our stdout. */
    private static final int SHUTDOWN_SECONDS = 4;

    private AcpDoor() {}

    /** Serves until stdin ends, and then ends every turn. Throws a {@link Refusal} if a setting is invalid. */
    public static void serve(AcpAgent agent, Environment environment, Terminal terminal, Bridge bridge) {
        AcpSettings settings = AcpSettings.read(agent, environment);
        Executor workers = Executors.newCachedThreadPool(Daemons.named("acp-worker"));
        RpcChannel client =
                new RpcChannel(terminal.out()::writeBytes, Json.mapper()::writeValue, RpcChannel.UnknownId.NULL);

        Chats chats = new Chats(client, bridge.chats(settings.chats()), workers, settings.clock());
        ConfigOptions options = new ConfigOptions(settings, bridge, workers);
        LOG.info("Serving ACP for {}", agent.target().plan());
        bridge.tidy();
        try {
            client.listen(terminal.in(), new Methods(client, bridge, settings, chats, options));
        } catch (IOException e) {
            LOG.warn("Reading from the client failed: {}", e.toString());
        } finally {
            chats.closeAll()
                    .orTimeout(SHUTDOWN_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(late -> null)
                    .join();
            bridge.close();
        }
    }
}
