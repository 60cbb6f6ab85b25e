package dev.agentbridge.store.stats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void tellsKeptWritesFromUndoneAndFailingOnes() {
        sandbox.cursor("[ $N = 4 ] || echo $N > file$N\n" + CursorStream.answers("done"));
        sandbox.claude(ClaudeStream.answers("done"));
        McpClient client = McpClient.startHere(sandbox);
        client.call("ask_cursor", "task", "kept", "mode", "write");
        String undone =
                client.call("ask_cursor", "task", "undone", "mode", "write").jobId();
        client.call("ask_cursor", "task", "fails", "mode", "write", "verify", "false");
        client.call("ask_cursor", "task", "changes nothing", "mode", "write");
        client.call("ask_claude", "task", "plan");
        client.call("job_control", "job_id", undone, "action", "undo");
        client.call("job_control", "job_id", undone, "action", "undo");

        JsonNode stats =
                Jsons.parse(sandbox.runJar("stats", "--json", "--since", "7d").stdout());

        assertThat(stats.at("/by_tool/ask_cursor/calls").asInt()).isEqualTo(4);
        assertThat(stats.at("/by_agent/cursor/by_model/Stand-in/writes"))
                .isEqualTo(Jsons.object("kept", 1, "undone", 1, "not_landed", 0, "failed_check", 1, "total", 3));
        assertThat(stats.at("/by_agent/cursor/input_tokens").asInt()).isEqualTo(400);
        assertThat(sandbox.runJar("stats").stdout())
                .contains(
                        "kept       1 of 3 writes",
                        "cursor: 3 ok, 1 verify_failed",
                        "$0.25",
                        "list-price estimate",
                        "░░░░");
        assertThat(sandbox.runJar("stats", "--since", "lately").exitCode()).isEqualTo(2);
    }

    @Test
    void readsALogThreeTimesTheSizeOfItsHeap() throws IOException {
        Path log = sandbox.write(sandbox.state().resolve("log.jsonl"), "");
        try (Writer out = Files.newBufferedWriter(log)) {
            for (int i = 0; i < 400_000; i++) {
                out.write(StatsTest.BASIC.replace("é", "model-" + i) + "\n");
            }
        }

        JsonNode stats =
                Jsons.parse(sandbox.run(sandbox.command(sandbox.jarCommand(List.of("-Xmx24m"), "stats", "--json")), "")
                        .stdout());

        assertThat(stats.at("/by_tool/ask_cursor"))
                .isEqualTo(Jsons.object("calls", 400_000, "duration_ms", 512_400_000));
        assertThat(stats.get("skipped_lines").asInt()).isZero();
    }
}
