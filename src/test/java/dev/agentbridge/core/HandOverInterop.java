package dev.agentbridge.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HandOverInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theRealClaudeCodeFinishesWhatCursorBeganAndOneUndoRestoresAll() throws IOException {
        sandbox.cursor(HandOverIT.EDITS_THEN_HITS_LIMIT);
        List<Path> files = Stream.of("a.txt", "b.txt", "c.txt")
                .map(name -> sandbox.write(name, "original\n"))
                .toList();
        sandbox.commitAll();
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\"]}");
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses("Read", "file_path", files.get(2)),
                MockApi.uses("Edit", "file_path", files.get(2), "old_string", "original", "new_string", "by-claude"),
                MockApi.says("all three are done"));
        McpClient client = McpClient.start(sandbox);

        McpClient.Result result = client.call("ask_cursor", "task", "update the three files", "mode", "write");

        assertThat(result.answer()).isEqualTo("all three are done");
        assertThat(api.requests().get(0).get("messages").toString())
                .contains("update the three files", "+++ b/a.txt", "+++ b/b.txt", "+by-cursor");
        assertThat(result.receipt()).contains("3 files changed", "modified c.txt (+1 -1)");
        client.call("job_control", "job_id", result.jobId(), "action", "undo");
        assertThat(files).allSatisfy(file -> assertThat(file).hasContent("original"));
    }
}
