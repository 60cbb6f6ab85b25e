package dev.agentbridge.agents;

import static dev.agentbridge.testing.Jsons.object;
import static dev.agentbridge.testing.StandIn.print;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.McpClient.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** More output than the server has memory for, in each shape that could pile up. */
class FloodIT {
    private static final String PAD = "PAD";
    private static final int LONGEST = 16_000_000;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void fiveHundredMegabytesPassThroughASixtyFourMegabyteHeap() throws IOException {
        JsonNode edit = object("success", object("afterFullFileContent", PAD));
        JsonNode unfinishedCalls = object(
                "content",
                List.of(object("type", "tool_use", "id", "&", "name", "Read", "input", object("file_path", PAD))));
        sandbox.cursor(print(CursorStream.init())
                + flood(CursorStream.event("thinking", "text", PAD), 100, 40)
                + flood(CursorStream.delta(PAD), 1000, 60)
                + flood(
                        CursorStream.toolCompleted(
                                "1", "shellToolCall", object("command", PAD), object("rejected", object())),
                        100,
                        60)
                + flood(CursorStream.toolCompleted("1", "editToolCall", object("path", "a"), edit), LONGEST, 48)
                + flood(CursorStream.message(PAD), LONGEST, 48)
                + "{ " + flood(PAD, 100, 100) + "} >&2\n"
                + CursorStream.finishes("Done."));
        String[] aroundId = ClaudeStream.event("assistant", "message", unfinishedCalls)
                .toString()
                .split("&", -1);
        sandbox.claude(print(ClaudeStream.init())
                + "seq 200000 | sed " + StandIn.quote("s/.*/" + aroundId[0] + "&" + aroundId[1] + "/") + "\n"
                + flood(ClaudeStream.message(PAD), LONGEST, 112)
                + flood(ClaudeStream.result(PAD), LONGEST, 16));
        sandbox.set("AGENT_BRIDGE_WAIT_SECONDS", 20);
        // This server runs long enough to gain from the optimising compiler.
        List<String> flags = List.of("-Xmx64m", "-XX:TieredStopAtLevel=4", "-XX:CICompilerCount=2");
        McpClient client = McpClient.start(sandbox, sandbox.command(sandbox.jarCommand(flags)), "test-client");

        Result cursor = whenEnded(client, client.call("ask_cursor", "task", "Flood.", "mode", "write"));
        Result claude = whenEnded(client, client.call("ask_claude", "task", "Flood."));

        assertThat(cursor.answer()).isEqualTo("Done.");
        assertThat(claude.status()).as(claude.answer()).isEqualTo("ok");
        assertThat(claude.receipt()).contains("the answer was cut");
        assertThat(client.peer().stderr()).doesNotContain("OutOfMemoryError");
    }

    /** On a busy machine a flood takes longer than a client waits for one reply. The job's own timeout ends this loop. */
    private static Result whenEnded(McpClient client, Result first) {
        Result result = first;
        while (result.status().equals("running")) {
            result = client.call("job_result", "job_id", first.jobId());
        }
        return result;
    }

    /** A script that prints at least this many megabytes of one line, with its PAD grown to the given length. */
    private String flood(Object template, int padLength, int megabytes) throws IOException {
        String line = template.toString().replace(PAD, "€" + "x".repeat(padLength)) + "\n";
        String block = line.repeat(1 + 4_000_000 / line.length());
        Path file = Files.writeString(Files.createTempFile(sandbox.root(), "flood", ""), block);
        return ("cat " + StandIn.quote(file) + "\n").repeat((int) Math.ceil(megabytes * 1e6 / block.length()));
    }
}
