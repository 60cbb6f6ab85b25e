package dev.agentbridge.mcp.protocol;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.RootChooser;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Waits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A server in this JVM with one tool, {@code work}, whose behaviour the test supplies. */
final class Conversation implements AutoCloseable {
    static final Parameter<String> TEXT = Parameter.optional("text", Shape.TEXT, "Anything");

    final List<String> clients = new CopyOnWriteArrayList<>();
    final List<String> refusals = new CopyOnWriteArrayList<>();
    final Thread serving;

    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private final PrintStream stdout = new PrintStream(written);
    private final OutputStream stdin;

    Conversation(BiFunction<String, Call, Pending> work) throws IOException {
        this(work, call -> "");
    }

    /** {@code hidden} is the behaviour of the unlisted tool of that name. */
    Conversation(BiFunction<String, Call, Pending> work, Function<UnlistedTool.Call, String> hidden)
            throws IOException {
        UnlistedTool unlisted = new UnlistedTool() {
            @Override
            public String name() {
                return "hidden";
            }

            @Override
            public String call(UnlistedTool.Call call) {
                return hidden.apply(call);
            }
        };
        Tool tool = new Tool() {
            @Override
            public Definition definition() {
                return new Definition("work", "Works.", true, List.of(TEXT));
            }

            @Override
            public boolean needsClientsDirectory(Arguments arguments) {
                return "here".equals(arguments.word(TEXT));
            }

            @Override
            public Pending start(Arguments arguments, Call call) {
                return work.apply(arguments.find(TEXT).orElse(""), call);
            }
        };
        Toolbox toolbox = new Toolbox(
                List.of(tool),
                client -> {
                    clients.add(client);
                    return Call.UNLIMITED;
                },
                client -> Optional.empty(),
                (name, attempt, reason) -> {
                    refusals.add(reason);
                    return "job";
                });
        Pipe pipe = Pipe.open();
        stdin = Channels.newOutputStream(pipe.sink());
        StdioServer server = new StdioServer(
                Channels.newInputStream(pipe.source()),
                stdout,
                toolbox,
                unlisted,
                new RootChooser(new Environment(Map.of(), Path.of("/"))),
                client -> "Be brief.");
        serving = new Thread(() -> {
            try {
                server.serve();
                server.drain(Waits.PATIENCE);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        serving.setDaemon(true);
        serving.start();
    }

    static Conversation echo() throws IOException {
        return new Conversation((text, call) -> progress -> Reply.of(Status.OK, text));
    }

    static String request(Object id, String method, JsonNode params) {
        return object("jsonrpc", "2.0", "id", id, "method", method, "params", params) + "\n";
    }

    static String work(Object id, String text) {
        return request(id, "tools/call", object("name", "work", "arguments", object("text", text)));
    }

    void write(String raw) throws IOException {
        stdin.write(raw.getBytes(UTF_8));
    }

    JsonNode ask(Object id, String method, JsonNode params) throws IOException {
        write(request(id, method, params));
        return reply(id);
    }

    JsonNode reply(Object id) {
        Waits.until("the reply to " + id, () -> !replies(id).isEmpty());
        return replies(id).get(0);
    }

    List<JsonNode> replies(Object id) {
        JsonNode wanted = object("id", id).get("id");
        return messages().stream()
                .filter(message -> wanted.equals(message.get("id")))
                .toList();
    }

    List<JsonNode> messages() {
        return written.toString(UTF_8).lines().map(Jsons::parse).toList();
    }

    void closeStdout() {
        stdout.close();
    }

    /** Closes stdin, and waits until the server has sent its last message. */
    @Override
    public void close() throws IOException {
        stdin.close();
        Waits.until("the server has ended", () -> !serving.isAlive());
    }
}
