package dev.agentbridge.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.PlanUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the plugin adds to an ordinary step of the real Claude Code, and what a very long conversation costs. */
final class HandOffCost {
    private static final int STEPS = 100;
    private static final int ROUNDS = 5;

    private HandOffCost() {}

    static void run() throws IOException {
        steps();
        longConversation();
    }

    private static void steps() throws IOException {
        try (Sandbox sandbox = new Sandbox().open()) {
            PlanUser user = new PlanUser(sandbox);
            Samples with = new Samples();
            Samples without = new Samples();
            user.install();
            // This launcher notes each start but the MCP server's, which has no arguments.
            Path starts = sandbox.write(sandbox.root().resolve("starts"), "");
            Path launcher = sandbox.state().resolve("bin/agent-bridge");
            Files.writeString(
                    launcher,
                    Files.readString(launcher)
                            .replaceFirst(
                                    "\n",
                                    Matcher.quoteReplacement(
                                            "\n[ $# = 0 ] || echo >> " + StandIn.quote(starts) + "\n")));
            for (int round = 0; round < ROUNDS; round++) {
                turn(sandbox, user, true, with);
                turn(sandbox, user, false, without);
            }
            if (!Files.exists(sandbox.state().resolve("caps/claude.json"))) {
                throw new IllegalStateException("The plugin did not run");
            }
            System.out.printf(
                    "A step, ms: %.1f with the plugin, %.1f without; %d processes started for %d steps%n",
                    with.median(), without.median(), Files.size(starts), ROUNDS * STEPS);
        }
    }

    /** A step lasts from one request to the next. The cap's reading moves at every other one. */
    private static void turn(Sandbox sandbox, PlanUser user, boolean plugin, Samples samples) throws IOException {
        user.script(IntStream.range(0, STEPS)
                .mapToObj(step -> PlanUser.at(
                        (step - step % 2) / 200.0,
                        MockApi.uses(
                                "Read",
                                "file_path",
                                sandbox.write(step + ".txt", "text").toString())))
                .toArray(JsonNode[]::new));
        user.prompts(
                "--settings", "{\"enabledPlugins\": {\"agent-bridge@agent-bridge\": " + plugin + "}}", "Read them.");
        List<Long> times = user.api().requestMillis();
        IntStream.range(1, times.size()).forEach(step -> samples.add((double) (times.get(step) - times.get(step - 1))));
    }

    private static void longConversation() throws IOException {
        try (Installation installed = new Installation()) {
            Path file = ClaudeFile.write(installed.sandbox(), "long", 0, ClaudeFile.user("Begin."));
            for (int turn = 0; Files.size(file) < 500L << 20; turn++) {
                String output = "a line of output\n".repeat(turn % 2000 == 0 ? 850_000 : 2000);
                Files.write(
                        file,
                        Stream.of(
                                        ClaudeFile.user("Message " + turn),
                                        ClaudeFile.call("c", "Bash", "command", "make"),
                                        ClaudeFile.result("c", turn % 10 == 0, output),
                                        ClaudeFile.reply("Done."))
                                .map(Object::toString)
                                .toList(),
                        StandardOpenOption.APPEND);
            }
            installed.standIn("cursor-agent", CursorStream.answers("Taken over."));
            installed.sandbox().set("AGENT_BRIDGE_JAVA_OPTS", "-Xmx64m");
            long began = System.nanoTime();
            Sandbox.Finished handoff = installed.sandbox().run(installed.launcher("handoff"), "");
            if (handoff.exitCode() != 0) {
                throw new IllegalStateException(handoff.stderr());
            }
            System.out.printf(
                    "A 500 MB conversation, handed off under -Xmx64m: %.1f s%n", (System.nanoTime() - began) / 1e9);
        }
    }
}
