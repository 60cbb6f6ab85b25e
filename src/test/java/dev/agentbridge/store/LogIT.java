package dev.agentbridge.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LogIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aRowBeginsWithTheTenFieldsAndSurvivesATornLine() throws IOException {
        sandbox.cursor(CursorStream.answers("secret answer"));
        Path log = sandbox.write(sandbox.root().resolve("elsewhere/calls.jsonl"), "{\"timestamp\":\"2026-");

        String job = McpClient.start(sandbox.set("AGENT_BRIDGE_LOG", log))
                .call("ask_cursor", "task", "secret task")
                .jobId();

        List<String> lines = Files.readAllLines(log);
        assertThat(lines).hasSize(2);
        assertThat(lines.get(1))
                .doesNotContain("secret")
                .matches(
                        "\\{\"timestamp\":\"\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z\",\"tool\":\"ask_cursor\",\"mode\":\"plan\",\"model\":null,\"cwd\":\""
                                + Pattern.quote(sandbox.workspace().toString())
                                + "\",\"task_chars\":11,\"output_chars\":13,\"duration_ms\":\\d+,\"exit_code\":0,\"timed_out\":false,\"status\":\"ok\",\"agent\":\"cursor\",\"job_id\":\""
                                + job + "\",\"session_id\":\"" + CursorStream.SESSION + "\",.*\"input_tokens\":100.*");
    }

    @Test
    void rowsFromManyServersNeverInterleave() {
        List<McpClient> servers =
                Stream.generate(() -> McpClient.start(sandbox)).limit(3).toList();

        Map<McpClient, List<Integer>> calls = new LinkedHashMap<>();
        for (int i = 0; i < 150; i++) {
            McpClient server = servers.get(i % 3);
            calls.computeIfAbsent(server, key -> new ArrayList<>()).add(server.send("ask_cursor", "task", "t"));
        }
        calls.forEach((server, ids) -> ids.forEach(server::result));

        assertThat(sandbox.logRows())
                .extracting(row -> row.get("job_id").asText())
                .hasSize(150)
                .doesNotHaveDuplicates();
    }
}
