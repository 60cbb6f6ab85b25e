package dev.agentbridge.mcp.protocol;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.RootChooser;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.model.Status;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClientRootsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aCallWaitsForTheRootsAndNoLaterCallOvertakesIt() throws IOException {
        List<String> started = new CopyOnWriteArrayList<>();
        try (Conversation server = new Conversation((text, call) -> {
            started.add(text + " in " + call.directory());
            return progress -> Reply.of(Status.OK, "");
        })) {
            server.ask("hello", "initialize", object("capabilities", object("roots", object())));
            server.write(Conversation.work("first", "here") + Conversation.work("cancelled", "never"));
            server.write(
                    object("method", "notifications/cancelled", "params", object("requestId", "cancelled")) + "\n");
            server.write(Conversation.work("second", "anywhere"));
            server.ask("ping", "ping", object());
            assertThat(server.reply(1).get("method").asText()).isEqualTo("roots/list");
            assertThat(started).isEmpty();

            Path project = sandbox.write("my app/a", "").getParent();
            List<JsonNode> roots = List.of(
                    object("uri", "vscode-remote://far/x"),
                    object("uri", project.toUri().toString()));
            server.write(object("id", 1, "result", object("roots", roots)) + "\n");

            server.reply("second");
            assertThat(started).containsExactly("here in " + project, "anywhere in null");
        }
    }

    @Test
    void silenceMeansTheDefaultDirectoryUnlessTheClientHasAnsweredBefore() throws Exception {
        RpcChannel channel = new RpcChannel(line -> {}, SdkMapper::encode, RpcChannel.UnknownId.LEFT_OUT);
        ClientRoots roots = roots(channel);
        assertThat(roots.await((ClientRoots.Lookup.Asked) lookUp(roots))).isNull();

        byte[] late =
                object("id", 1, "result", object("roots", List.of())).toString().getBytes(UTF_8);
        channel.inbox(request -> {}).line(late, 0, late.length);

        assertThatThrownBy(() -> roots.await((ClientRoots.Lookup.Asked) lookUp(roots)))
                .hasMessageContaining("with an absolute cwd");
    }

    @Test
    void aWorkspaceThatTheUserHasSetIsNotQuestioned() {
        sandbox.set("AGENT_BRIDGE_WORKSPACE", sandbox.workspace());

        assertThat(lookUp(roots(null))).isEqualTo(new ClientRoots.Lookup.Known(null));
    }

    @Test
    void theClientHasMovedOnlyIfItsRootsNoLongerLeadToWhereItStarted() {
        Path main = sandbox.workspace();
        Path side = main.resolve("side");
        Path below = sandbox.write("src/a", "").getParent();
        sandbox.commitAll();
        sandbox.git("worktree", "add", "-q", side.toString());

        assertThat(startedIn(main).movedTo(List.of(side, main))).contains(side);
        assertThat(startedIn(side).movedTo(List.of(main))).contains(main);
        assertThat(startedIn(sandbox.home()).movedTo(List.of(main, sandbox.bin())))
                .contains(main);
        assertThat(startedIn(main).movedTo(List.of(main.resolve("deleted")))).contains(main.resolve("deleted"));
        assertThat(startedIn(below).movedTo(List.of(main))).isEmpty();
        assertThat(startedIn(main).movedTo(List.of(sandbox.bin(), main))).isEmpty();
        assertThat(startedIn(main).movedTo(List.of(sandbox.home()))).isEmpty();
        assertThat(startedIn(main).movedTo(List.of(Path.of("/in/a/container")))).isEmpty();
    }

    private RootChooser startedIn(Path directory) {
        return new RootChooser(new Environment(sandbox.environment().variables(), directory));
    }

    private ClientRoots roots(RpcChannel channel) {
        Tool tool = new Tool() {
            @Override
            public Definition definition() {
                return new Definition("work", "Works.", true, List.of());
            }

            @Override
            public boolean needsClientsDirectory(Arguments arguments) {
                return true;
            }

            @Override
            public Pending start(Arguments arguments, Call call) {
                throw new AssertionError("No call starts here");
            }
        };
        Toolbox toolbox = new Toolbox(
                List.of(tool), client -> Duration.ZERO, client -> Optional.empty(), (name, asked, reason) -> "job");
        ClientRoots roots = new ClientRoots(channel, toolbox, startedIn(sandbox.workspace()), Duration.ZERO);
        roots.lookUp("initialize", Map.of("capabilities", Map.of("roots", Map.of())));
        return roots;
    }

    private static ClientRoots.Lookup lookUp(ClientRoots roots) {
        return roots.lookUp("tools/call", Map.of("name", "work"));
    }
}
