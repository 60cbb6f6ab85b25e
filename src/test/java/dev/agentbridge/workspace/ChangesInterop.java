package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangesInterop {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void theRealClaudeCodesWriteIsShownCheckedAndUndone() throws IOException {
        scene.sh("printf 'hello\\r\\nworld\\r\\n' > greeting.txt; echo old > old.txt; commit; echo mine > notes.txt");
        Map<String, String> original = Scene.describe(sandbox.workspace());
        String greeting = sandbox.workspace().resolve("greeting.txt").toString();
        MockApi.start(
                sandbox,
                MockApi.uses("Read", "file_path", greeting),
                MockApi.uses("Edit", "file_path", greeting, "old_string", "world", "new_string", "there"),
                MockApi.uses(
                        "Write",
                        "file_path",
                        sandbox.workspace().resolve("docs/new.txt").toString(),
                        "content",
                        "new\n"),
                MockApi.uses("Bash", "command", "rm old.txt"),
                MockApi.says("Done."));
        McpClient client = McpClient.startHere(sandbox);

        McpClient.Result write =
                client.call("ask_claude", "task", "Tidy up", "mode", "write", "verify", "grep there greeting.txt");

        assertThat(write.status()).as(write.text()).isEqualTo("ok");
        assertThat(write.receipt())
                .contains(
                        "3 files changed",
                        "added docs/new.txt (+1 -0)",
                        "deleted old.txt (+0 -1)",
                        "-world\r\n+there\r\n")
                .contains("verify: exit code 0", "\n+there")
                .doesNotContain("notes.txt");
        assertThat(client.call("job_result", "job_id", write.jobId(), "view", "steps")
                        .answer())
                .containsSubsequence("greeting.txt", "new.txt", "rm old.txt");
        assertThat(client.call("job_control", "job_id", write.jobId(), "action", "undo")
                        .isError())
                .isFalse();
        assertThat(Scene.describe(sandbox.workspace())).isEqualTo(original);
    }

    @Test
    void undoTakesBackTheRealClaudeCodesEditAndCommandAndLeavesTheUsersEdit() throws IOException {
        scene.sh("echo old | tee edited commanded > users; commit");
        String edited = sandbox.workspace().resolve("edited").toString();
        Path gate = sandbox.root().resolve("gate");
        MockApi api = MockApi.start(
                sandbox,
                MockApi.uses("Read", "file_path", edited),
                MockApi.uses("Edit", "file_path", edited, "old_string", "old", "new_string", "new"),
                MockApi.uses("Bash", "command", "echo new > commanded"),
                MockApi.says("Done.").put("after_file", gate.toString()));
        McpClient client = McpClient.startHere(sandbox);
        int call = client.send("ask_claude", "task", "Renew", "mode", "write");
        Waits.until("the command has ended", () -> api.requests().size() == 4);
        Scene.letClockTick();
        scene.sh("echo mine > users; touch ../gate");

        McpClient.Result write = client.result(call);
        client.call("job_control", "job_id", write.jobId(), "action", "undo");

        assertThat(write.receipt()).containsSubsequence("2 files changed", "someone else", "modified users");
        assertThat(scene.sh("cat edited commanded users")).isEqualTo("old\nold\nmine\n");
    }
}
