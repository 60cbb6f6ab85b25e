package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Compares what a person at a terminal and an MCP client are told with the files in {@code
 * src/test/resources/receipts}, so that every change of wording shows in a diff. After a deliberate change, run this
 * test with {@code -Dsnapshots.update=true} to rewrite them.
 */
class ReceiptWordingIT {
    private static final Path SNAPSHOTS = Path.of("src/test/resources/receipts");
    private static final Pattern JOB_ID = Pattern.compile("\\b[0-9a-z]{8}-[0-9a-z]{6}\\b");

    private static final String MEND = "echo 'Hello, world' > greeting.txt\n";
    private static final String FAILING_CHECK = "echo '1 test failed'; exit 3";

    /** The shell is replaced, because a receipt names every child process that was still running. */
    private static final String HANG = "exec sleep 600\n";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final StringBuilder transcript = new StringBuilder();
    private Door door;
    private McpClient client;

    enum Door {
        TERMINAL,
        MCP
    }

    @ParameterizedTest
    @EnumSource
    void answers(Door through) throws IOException {
        begin(through);

        askAndReadAgain("A read", "", "mode", "plan");
        askAndReadAgain("A write that changes nothing", "");
        show("A refusal", ask("", "cwd", sandbox.root().resolve("missing")));

        assertMatchesSnapshot("answers");
    }

    @ParameterizedTest
    @EnumSource
    void failures(Door through) throws IOException {
        begin(through);

        askAndReadAgain("A CLI that fails", "echo 'The model is unreachable.' >&2; exit 1\n", "mode", "plan");
        askAndReadAgain("A write whose check fails", MEND, "verify", FAILING_CHECK);

        // On a busy machine the time may run out before the agent's first line, so this agent prints none.
        sandbox.cursor(HANG);
        readAgain(show("A timeout", send("mode", "plan", "timeout_seconds", 1)));

        Path written = sandbox.root().resolve("written");
        CompletableFuture<Reply> running = CompletableFuture.supplyAsync(
                () -> ask("echo half > draft.txt; : > " + StandIn.quote(written) + "\n" + HANG));
        Waits.untilExists(written);
        show("Cancel a running write", control("cancel", "last"));
        readAgain(show("What the caller of the cancelled write gets", running.join()));

        assertMatchesSnapshot("failures");
    }

    @ParameterizedTest
    @EnumSource
    void usageLimits(Door through) throws IOException {
        begin(through);

        askAndReadAgain("A usage limit without a fallback", CursorStream.hitsLimit(), "model", "big");
        show("The next call, while that limit holds", ask("", "model", "big"));

        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        sandbox.claude("echo 'Say hello.' > usage.txt\n" + ClaudeStream.answers("Taken over."));
        askAndReadAgain("A usage limit with a fallback", MEND + CursorStream.hitsLimit(), "model", "small");

        assertMatchesSnapshot("usage-limits");
    }

    @ParameterizedTest
    @EnumSource
    void undoAndRedo(Door through) throws IOException {
        begin(through);

        String job = askAndReadAgain("A write", MEND + "echo 'Say hello.' > usage.txt; rm old.txt\n");
        controlAndReadAgain("Undo it", "undo", job);
        controlAndReadAgain("Redo it", "redo", job);
        sandbox.write("greeting.txt", "Good morning\n");
        controlAndReadAgain("Undo it after the user has changed the same line", "undo", job);

        assertMatchesSnapshot("undo-and-redo");
    }

    @ParameterizedTest
    @EnumSource
    void isolatedWrites(Door through) throws IOException {
        begin(through);

        askAndReadAgain("An isolated write that lands", "echo 'Say hello.' > usage.txt\n", "isolate", true);

        String held = askAndReadAgain("A write that is held", "rm old.txt\n", "hold", true);
        controlAndReadAgain("Apply it", "apply", held);
        show("Apply it a second time", control("apply", held));

        String failed =
                askAndReadAgain("An isolated write whose check fails", MEND, "isolate", true, "verify", FAILING_CHECK);
        controlAndReadAgain("Discard it", "discard", failed);

        // The stand-in also plays the user, who changes the same line in the workspace while the agent works.
        String usersEdit =
                "echo 'Good morning' > " + StandIn.quote(sandbox.workspace().resolve("greeting.txt")) + "\n";
        String conflict = askAndReadAgain("An isolated write that conflicts", MEND + usersEdit, "isolate", true);
        show("Apply it in spite of the conflict", control("apply", conflict));

        assertMatchesSnapshot("isolated-writes");
    }

    private void begin(Door through) {
        sandbox.set("TZ", "UTC");
        sandbox.write("greeting.txt", "Helo, world\n");
        sandbox.write("old.txt", "Nobody needs this.\n");
        sandbox.commitAll();
        door = through;
        client = through == Door.MCP ? McpClient.startHere(sandbox) : null;
    }

    private String askAndReadAgain(String title, String work, Object... options) {
        return readAgain(show(title, ask(work, options)));
    }

    private void controlAndReadAgain(String title, String action, String job) {
        show(title, control(action, job));
        readAgain(job);
    }

    /** The stand-in runs the shell lines in {@code work}, and then answers. */
    private Reply ask(String work, Object... options) {
        sandbox.cursor(StandIn.print(CursorStream.init()) + work + CursorStream.finishes("Done."));
        return send(options);
    }

    /** The options have their MCP names. The call is a write unless they give another mode. */
    private Reply send(Object... options) {
        String task = "See to the greeting.";
        JsonNode given = Jsons.object("mode", "write").setAll(Jsons.object(options));
        if (door == Door.MCP) {
            List<Object> arguments = new ArrayList<>(List.of("task", task));
            given.properties().forEach(option -> arguments.addAll(List.of(option.getKey(), option.getValue())));
            return call("ask_cursor", arguments.toArray());
        }
        List<String> arguments = new ArrayList<>(List.of("ask", "cursor", task));
        given.properties().forEach(option -> arguments.addAll(flags(option.getKey(), option.getValue())));
        return run(arguments.toArray(String[]::new));
    }

    private static List<String> flags(String name, JsonNode value) {
        if (name.equals("mode")) {
            return value.asText().equals("write") ? List.of("--write") : List.of();
        }
        String flag = "--" + name.replace('_', '-');
        return value.isBoolean() ? List.of(flag) : List.of(flag, value.asText());
    }

    private Reply control(String action, String job) {
        return door == Door.MCP ? call("job_control", "job_id", job, "action", action) : run(action, job);
    }

    private String readAgain(Reply reply) {
        return readAgain(reply.jobId());
    }

    private String readAgain(String job) {
        show("The job, read again", door == Door.MCP ? call("job_result", "job_id", job) : run("jobs", job));
        return job;
    }

    private Reply call(String tool, Object... arguments) {
        McpClient.Result result = client.call(tool, arguments);
        return new Reply("[isError: " + result.isError() + "]\n"
                + result.blocks().stream().map(block -> part("text", block)).collect(Collectors.joining()));
    }

    private Reply run(String... arguments) {
        Sandbox.Finished command = sandbox.runHere(arguments);
        // Progress lines are no part of a receipt, and a slow run may print more of them.
        String stderr = command.stderr().replaceAll("(?m)^> .*\n", "");
        return new Reply("[exit code: " + command.exitCode() + "]\n" + part("stdout", command.stdout())
                + part("stderr", stderr));
    }

    private static String part(String name, String text) {
        return text.isEmpty() ? "" : "[" + name + "]\n" + text + (text.endsWith("\n") ? "" : "\n");
    }

    private Reply show(String title, Reply reply) {
        transcript.append(transcript.isEmpty() ? "" : "\n").append("=== " + title + " ===\n" + reply.text());
        return reply;
    }

    private void assertMatchesSnapshot(String name) throws IOException {
        Path file = SNAPSHOTS.resolve(door.name().toLowerCase(Locale.ROOT)).resolve(name + ".txt");
        String actual = withPlaceholders(transcript.toString());
        if (Boolean.getBoolean("snapshots.update")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, actual);
        }
        assertThat(file)
                .as("%s, which -Dsnapshots.update=true rewrites", file)
                .exists()
                .content()
                .isEqualTo(actual);
    }

    /** Jobs are numbered as they appear, so a receipt that names the wrong job still differs. */
    private String withPlaceholders(String text) {
        Map<String, Integer> numbers = new HashMap<>();
        return JOB_ID.matcher(text.replace(sandbox.root().toString(), "<root>"))
                .replaceAll(id -> "<job " + numbers.computeIfAbsent(id.group(), any -> numbers.size() + 1) + ">")
                .replace(CursorStream.SESSION, "<cursor session>")
                .replace(ClaudeStream.SESSION, "<claude session>")
                .replaceAll("\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d(:[\\d.]+Z)?", "<time>")
                .replaceAll("\\w{3} \\d\\d? \\w{3}( \\d{4})? \\d\\d:\\d\\d", "<time>")
                .replaceAll("\\b(\\d+ min )?\\d+(\\.\\d)? s\\b", "<duration>");
    }

    private record Reply(String text) {
        /** Finds the id by its shape, since the words around it may change. */
        String jobId() {
            Matcher id = JOB_ID.matcher(text);
            assertThat(id.find()).as("a job's id in %s", text).isTrue();
            return id.group();
        }
    }
}
