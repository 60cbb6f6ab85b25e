package dev.agentbridge.workspace;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A client whose stand-in agent runs the shell lines of its task, and can tell of steps as Cursor does. */
final class ScriptedWriter {
    private final StandIn agent;
    private final McpClient client;

    ScriptedWriter(Sandbox sandbox) {
        this(sandbox, McpClient::start);
    }

    /** Returns a writer whose server runs in this JVM. */
    static ScriptedWriter here(Sandbox sandbox) {
        return new ScriptedWriter(sandbox, McpClient::startHere);
    }

    private ScriptedWriter(Sandbox sandbox, Function<Sandbox, McpClient> server) {
        agent = sandbox.cursor(StandIn.print(CursorStream.init()) + "eval \"$(sed -n 's/^\\$ //p' \"$CALL/stdin\")\"\n"
                + CursorStream.finishes("Done."));
        client = server.apply(sandbox);
    }

    /** Script text for a step of this kind, such as {@code edit} with a {@code path}, around what it does. */
    static String step(String tool, String argument, String value, String script) {
        ObjectNode arguments = Jsons.object(argument, value);
        String id = UUID.randomUUID().toString();
        return StandIn.print(CursorStream.toolStarted(id, tool + "ToolCall", arguments))
                + script + "\n"
                + StandIn.print(CursorStream.toolCompleted(
                        id, tool + "ToolCall", arguments, Jsons.object("success", Jsons.object())));
    }

    StandIn agent() {
        return agent;
    }

    McpClient client() {
        return client;
    }

    int send(String script, Object... more) {
        String task =
                "Run this:\n" + script.lines().map(line -> "$ " + line + "\n").collect(Collectors.joining());
        return client.send(
                "ask_cursor",
                Stream.concat(Stream.of("task", task, "mode", "write"), Stream.of(more))
                        .toArray());
    }

    McpClient.Result write(String script, Object... more) {
        return client.result(send(script, more));
    }

    McpClient.Result control(String action, McpClient.Result job, Object... more) {
        return client.call(
                "job_control",
                Stream.concat(Stream.of("job_id", job.jobId(), "action", action), Stream.of(more))
                        .toArray());
    }

    McpClient.Result diff(McpClient.Result job, Object... more) {
        return client.call(
                "job_result",
                Stream.concat(Stream.of("job_id", job.jobId(), "view", "diff"), Stream.of(more))
                        .toArray());
    }
}
