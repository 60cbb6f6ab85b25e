package dev.agentbridge.acp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.cursor.Cursor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.fuzz.Playground;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Target;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.testing.Jsons;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Frames go through the whole door, up to the core's refusal to start an agent. Every request is answered once, none
 * as a fault of ours, and no frame stops the next from being served. {@code @SESSION} stands for an open session.
 */
public final class AcpFuzzer {
    private static final Playground PLAYGROUND = new Playground();
    private static final Environment ENVIRONMENT =
            PLAYGROUND.sandbox().set("AGENT_BRIDGE_READ_ONLY", 1).environment();
    private static final AcpSettings SETTINGS =
            AcpSettings.read(new AcpAgent(Cursor.VENDOR.descriptor(), Target.parse("cursor"), false), ENVIRONMENT);
    private static final Bridge BRIDGE = new Wiring(Wiring.VENDORS).bridge(ENVIRONMENT);
    private static final Set<Integer> NO_REQUEST = Set.of(RpcError.PARSE_ERROR, RpcError.INVALID_REQUEST);
    private static final String LAST = "\n{\"id\":\"last\",\"method\":\"initialize\"}\n";

    private AcpFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        Optional<String> frames = PLAYGROUND.confined(new String(input, ISO_8859_1));
        if (frames.isEmpty()) {
            return;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RpcChannel connection = new RpcChannel(out::writeBytes, Json.mapper()::writeValue, RpcChannel.UnknownId.NULL);
        ChatStore store = new ChatStore(SETTINGS.chats());
        Chats sessions = new Chats(connection, store, Runnable::run, Clock.systemUTC());
        String session =
                sessions.create(PLAYGROUND.sandbox().workspace()).record().id();
        Methods methods =
                new Methods(connection, BRIDGE, SETTINGS, sessions, new ConfigOptions(SETTINGS, BRIDGE, Runnable::run));
        byte[] bytes = (frames.get().replace("@SESSION", session) + LAST).getBytes(ISO_8859_1);
        List<String> asked = new ArrayList<>();
        connection.listen(new ByteArrayInputStream(bytes), noting(asked, methods));
        PrivateFiles.deleteTree(SETTINGS.chats());
        PrivateFiles.deleteTree(PLAYGROUND.sandbox().state().resolve("jobs"));

        assertThat(out.toString(UTF_8))
                .doesNotContain("failed. See agent-bridge's stderr", "agent-bridge itself failed");
        assertThat(answered(out.toString(UTF_8))).isEqualTo(asked).endsWith("\"last\"");
    }

    /** The ids of the responses, less those to lines that were no request. */
    private static List<String> answered(String output) {
        return output.lines()
                .map(Jsons::parse)
                .filter(frame -> !frame.has("method"))
                .filter(frame -> !NO_REQUEST.contains(frame.at("/error/code").asInt()))
                .map(frame -> frame.get("id").toString())
                .toList();
    }

    private static RpcChannel.Receiver noting(List<String> asked, Methods methods) {
        return new RpcChannel.Receiver() {
            @Override
            public void request(RpcChannel.Request request) {
                asked.add(Json.mapper().valueToTree(request.id()).toString());
                methods.request(request);
            }

            @Override
            public void notification(String method, Map<String, Object> params) {
                methods.notification(method, params);
            }
        };
    }
}
