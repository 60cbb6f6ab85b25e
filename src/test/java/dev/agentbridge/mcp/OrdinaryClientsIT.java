package dev.agentbridge.mcp;

import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.McpClient.Result;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls as other hosts really send them. */
class OrdinaryClientsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aHostsOwnArgumentIsNoRefusalButAMisspeltOneIs() {
        StandIn cursor = sandbox.cursor(CursorStream.answers("Done."));
        McpClient client = McpClient.start(sandbox);

        Result known = client.call("ask_cursor", "task", "a", "mode", "write", "wait_for_previous", true);
        Result unheardOf = client.call("ask_cursor", "task", "b", "explanation", "To find it");

        assertThat(known.status()).isEqualTo("ok");
        assertThat(known.text()).doesNotContain("wait_for_previous");
        assertThat(unheardOf.answer()).isEqualTo("Done.");
        assertThat(unheardOf.receipt()).contains("status: ok", "no argument `explanation`");
        for (String name : List.of("mdoe", "Mode", "mod", "permission_mode", "timeout", "sessionId", "effort")) {
            Result refused = client.call("ask_cursor", "task", "c", name, "write");
            assertThat(refused.status()).as(name).isEqualTo("refused");
            assertThat(refused.text()).contains("no argument `" + name + "`");
        }
        assertThat(List.of(
                        client.call("ask_cursor", "task", "d", "mode", "wirte"),
                        client.call("ask_cursor", "task", "e", "mode", "write", "pretend", true),
                        client.call("job_control", "action", "undo", "job_id", known.jobId(), "pretend", true)))
                .extracting(Result::status)
                .containsOnly("refused");
        assertThat(cursor.calls()).hasSize(2);
    }

    @Test
    void aFillerInEveryOptionalArgumentCountsAsLeftOut() {
        StandIn claude = sandbox.claude(ClaudeStream.answers("Done."));
        McpClient client = McpClient.start(sandbox);
        client.call("ask_claude", "task", "Go");
        JsonNode properties =
                client.peer().request("tools/list", object()).at("/result/tools/1/inputSchema/properties");
        Map<String, Object> byType =
                Map.of("string", "", "integer", 0, "number", 0, "boolean", false, "array", List.of(""));

        for (boolean typed : List.of(false, true)) {
            List<Object> arguments = new ArrayList<>();
            properties.forEachEntry((name, schema) -> arguments.addAll(List.of(
                    name,
                    name.equals("task")
                            ? "Go"
                            : typed ? byType.get(schema.get("type").asText()) : "")));
            Result result = client.call("ask_claude", arguments.toArray());
            assertThat(result.status()).as(result.text()).isEqualTo("ok");
        }

        assertThat(claude.calls())
                .hasSize(3)
                .allSatisfy(call -> assertThat(call.arguments())
                        .hasSameSizeAs(claude.call(1).arguments()));
    }

    @Test
    void everyArgumentHasOnePlainType() {
        sandbox.set("AGENT_BRIDGE_TOOLSET", "all");
        JsonNode tools = McpClient.start(sandbox).peer().request("tools/list", object());

        assertThat(tools.findValues("type")).hasSizeGreaterThan(50).allMatch(JsonNode::isTextual);
    }

    @ParameterizedTest
    @ValueSource(strings = {"png", "bmp"})
    void twentyOfTheLargestImagesFitASmallHeap(String format) throws IOException {
        StandIn claude = sandbox.claude(ClaudeStream.answers("Seen."));
        BufferedImage noise = new BufferedImage(1300, 1300, BufferedImage.TYPE_3BYTE_BGR);
        new Random(1).nextBytes(((DataBufferByte) noise.getRaster().getDataBuffer()).getData());
        Path first = sandbox.root().resolve("noise");
        ImageIO.write(noise, format, first.toFile());
        List<String> names =
                IntStream.range(0, 20).mapToObj(n -> n + "." + format).toList();
        for (String name : names) {
            Files.createLink(sandbox.workspace().resolve(name), first);
        }
        McpClient client =
                McpClient.start(sandbox, sandbox.command(sandbox.jarCommand(List.of("-Xmx256m"))), "claude-code");

        Result result = client.call("ask_claude", "task", "Look", "files", names);

        assertThat(result.answer()).isEqualTo("Seen.");
        assertThat(Files.size(claude.call(1).directory().resolve("stdin"))).isGreaterThan(20 * 6_500_000L);
    }
}
