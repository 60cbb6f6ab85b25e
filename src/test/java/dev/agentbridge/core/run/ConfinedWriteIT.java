package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stand-in for Claude leaves placeholders as its sandbox does, and agent-bridge is killed before it can clear up. */
class ConfinedWriteIT {

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void placeholdersReachNoDiffAndNoWorkspaceEvenAfterAKill(boolean held) throws InterruptedException {
        RealPrograms.needSandboxes(sandbox);
        sandbox.write(sandbox.state().resolve("config.json"), "{\"sandbox\": \"always\"}");
        sandbox.commitAll();
        StandIn claude = sandbox.claude("""
                mkdir -p .claude/.cc-writes
                touch .bashrc .claude/skills && chmod 444 .bashrc .claude/skills
                touch made "$CALL/working"
                sleep 600
                """);
        Process ask = sandbox.start(
                held
                        ? sandbox.jar("ask", "claude", "--write", "--hold", "Go")
                        : sandbox.jar("ask", "claude", "--write", "Go"));
        Waits.untilExists(claude.call(1).directory().resolve("working"));

        assertThat(sandbox.runJar("jobs", "last", "--diff").stdout())
                .contains("made")
                .doesNotContain(".bashrc", ".claude");

        ask.destroyForcibly().waitFor();
        Sandbox.Finished after = held ? sandbox.runJar("apply", "last") : sandbox.runJar("jobs", "last", "--diff");

        assertThat(sandbox.workspace().toFile().list()).as("%s", after).containsExactlyInAnyOrder(".git", "made");
    }
}
