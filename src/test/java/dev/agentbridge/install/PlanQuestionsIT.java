package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The built jar on a real terminal. */
class PlanQuestionsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theAnswersBecomeTheListItsOrderThePermissionsAndThePath() throws IOException {
        Installing user = new Installing(sandbox.withoutClassArchive());
        user.have("cursor claude codex");
        String install = sandbox.jarCommand(List.of(), "install", "--no-self-test", "--no-plugin").stream()
                .map(StandIn::quote)
                .collect(Collectors.joining(" "));

        Sandbox.Finished asked = sandbox.run(
                sandbox.command(List.of("script", "-qec", install, "/dev/null")), "n\ny\nyes\n3\n2 1\ny\ny\nn\ny\n");

        assertThat(asked.exitCode()).as("%s", asked).isZero();
        assertThat(JsonFile.read(user.config()).get("fallback")).hasToString("[\"codex\",\"claude\"]");
        assertThat(asked.stdout()).contains("Type numbers from 1 to 2", "in a new terminal", "  agent-bridge ask auto");
        assertThat(sandbox.home().resolve(".profile")).content().contains(".agent-bridge/bin");
        assertThat(user.subagents()).containsExactly("codex-delegate.md");
        assertThat(user.rules("allow")).contains("ask_codex");
        assertThat(user.rules("ask")).isEmpty();
        assertThat(sandbox.home().resolve(".codex/config.toml")).content().doesNotContain("approve");
    }
}
