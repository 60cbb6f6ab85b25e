package dev.agentbridge.cli.setup.selftest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A fake agent that prints minimal stream-json and calls no model. Its first two arguments are the root of the {@link
 * TestHome} and the name of the tool through which it delegates.
 */
final class StandInAgent {
    static final String LABEL = "[stand-in agent]";
    static final String DELEGATE = "Hand this task to another agent.";
    static final String HANG = "Never finish.";

    private static final String SESSION = "00000000-0000-4000-8000-000000000000";

    private StandInAgent() {}

    public static void main(String[] arguments) throws IOException {
        TestHome home = new TestHome(Path.of(arguments[0]));
        PrintStream out = new PrintStream(System.out, true, UTF_8);
        if (!List.of(arguments).contains("stream-json")) {
            out.println("stand-in - Stand-in agent");
            return;
        }
        String task = new String(System.in.readAllBytes(), UTF_8).strip();
        if (task.contains(HANG)) {
            hang(home);
        }
        out.println(event("system", "init").put("model", "stand-in"));
        String answer = task.contains(DELEGATE) ? delegate(home, arguments[1]) : "I was asked: " + task;
        out.println(event("result", "success").put("is_error", false).put("result", LABEL + " " + answer));
    }

    private static void hang(TestHome home) throws IOException {
        PrivateFiles.replace(
                home.pidFile(), Long.toString(ProcessHandle.current().pid()).getBytes(UTF_8));
        new Cancellation().await(Duration.ofMinutes(2));
    }

    /** Does what a real agent could: starts the bridge as its own MCP server, and asks through it. */
    private static String delegate(TestHome home, String tool) throws IOException {
        Command server = home.server();
        try (ProcessRunner processes = new ProcessRunner(new Environment(server.environment(), server.directory()))) {
            ServerConnection.ToolResult reply = new ServerConnection(processes, server).ask(tool, "A second hop.", 30);
            return reply.status() + ": " + reply.text();
        }
    }

    private static ObjectNode event(String type, String subtype) {
        return Json.object().put("type", type).put("subtype", subtype).put("session_id", SESSION);
    }
}
