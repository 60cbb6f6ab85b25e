package dev.agentbridge.acp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AcpCommandIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void flagsBeatVariablesAndASessionsOptionsBeatBoth() throws IOException {
        StandIn agent = ScriptedAgent.agentLocal(sandbox);
        sandbox.set("AGENT_LOCAL_COMMAND", "missing")
                .set("AGENT_LOCAL_MODEL", "from-variable")
                .set("AGENT_LOCAL_MODELS", "a, b")
                .set("AGENT_LOCAL_TRUST", "yes")
                .set("ANTHROPIC_BASE_URL", "http://127.0.0.1:9");
        Path state = sandbox.root().resolve("sessions");
        Editor editor = new Editor(
                sandbox,
                "--command",
                agent.executable().toString(),
                "--model",
                "from-flag",
                "--force",
                "--no-trust",
                "--approve-mcps=false",
                "--single-turn",
                "--sandbox",
                "enabled",
                "--base-url",
                "http://127.0.0.1:9/flag",
                "--state-dir",
                state.toString(),
                "--log-level",
                "silent");
        String session = editor.newSession();

        editor.prompt(session, "One").result();
        assertThat(String.join(" ", agent.call(1).arguments()))
                .contains("from-flag", "--force", "--authless", "--single-turn", "enabled")
                .doesNotContain("--trust", "--approve-mcps", ScriptedAgent.KEY);
        assertThat(agent.call(1).environment())
                .containsEntry("CURSOR_LOCAL_AGENT_BASE_URL", "http://127.0.0.1:9/flag")
                .containsEntry("CURSOR_LOCAL_AGENT_API_KEY", ScriptedAgent.KEY)
                .doesNotContainKey("ANTHROPIC_BASE_URL");

        editor.set(session, "model", "unlisted");
        editor.set(session, "authless", "false");
        editor.set(session, "force", false);
        JsonNode options = editor.set(session, "mode", "ask").result();
        assertThat(options.findValuesAsText("currentValue")).containsExactly("ask", "unlisted", "false", "false");
        assertThat(options.at("/configOptions/1").findValuesAsText("value"))
                .containsExactly("from-flag", "a", "b", "unlisted");
        editor.prompt(session, "Two").result();
        assertThat(String.join(" ", agent.call(2).arguments()))
                .contains("unlisted")
                .doesNotContain("--authless", "--force");
        assertThat(ScriptedAgent.everythingUnder(state)).contains(session);
        assertThat(editor.peer.stderr()).isEmpty();
    }

    @Test
    void theDoctorNamesEachFaultAndPrintsNoSecret() {
        Finished bare = sandbox.runJar("acp", "--doctor", "--base-url", "localhost:1234", "--max-stderr-bytes", "lots");
        assertThat(bare.exitCode()).isEqualTo(1);
        assertThat(bare.stdout().lines()).hasSize(4).allMatch(line -> line.startsWith("FAIL"));
        assertThat(bare.stdout())
                .contains(
                        "AGENT_LOCAL_MAX_STDERR_BYTES",
                        "AGENT_LOCAL_COMMAND",
                        "CURSOR_LOCAL_AGENT_BASE_URL",
                        "CURSOR_LOCAL_AGENT_API_KEY");

        StandIn agent = ScriptedAgent.agentLocal(sandbox);
        Finished ready =
                sandbox.runJar("acp", "--doctor", "--base-url", "https://me:hunter2@my_llm:8443/v1?key=hunter3");
        assertThat(ready.exitCode()).as(ready.stdout()).isZero();
        assertThat(ready.stdout())
                .contains("https://my_llm:8443", "gpt-5.5")
                .doesNotContain(ScriptedAgent.KEY, "hunter");
        assertThat(agent.calls()).noneMatch(call -> call.arguments().contains("--print"));
    }

    @Test
    void wrongUsageEndsAtOnce() {
        assertThat(sandbox.runJar("acp", "--agent", "gemini").exitCode()).isEqualTo(2);
        assertThat(sandbox.runJar("acp", "--force=maybe").exitCode()).isEqualTo(2);
        Finished keyed = sandbox.runJar("acp", "--api-key", ScriptedAgent.KEY);
        assertThat(keyed.exitCode()).isEqualTo(2);
        assertThat(keyed.stderr()).contains("CURSOR_LOCAL_AGENT_API_KEY").doesNotContain(ScriptedAgent.KEY);
        Finished broken = sandbox.set("AGENT_LOCAL_FORCE", "maybe").runJar("acp");
        assertThat(broken.exitCode()).isEqualTo(1);
        assertThat(broken.stderr()).contains("AGENT_LOCAL_FORCE");
    }
}
