package dev.agentbridge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.store.JobStore;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BackgroundRefusalIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aJobThatCannotStartSaysWhyAndOneThatWaitsPrintsItsId() {
        Sandbox.Finished missing = sandbox.runJar("ask", "claude", "--background", "Look");
        assertThat(missing.exitCode()).isNotZero();
        assertThat(missing.stdout() + missing.stderr()).contains("status: not_installed");

        // It prints nothing, so the id can't depend on a word from the agent.
        sandbox.cursor(StandIn.waitFor(sandbox.root().resolve("gate")) + CursorStream.answers("Built."));
        sandbox.set("AGENT_BRIDGE_MAX_AGENTS", 1);
        assertThat(sandbox.runJar("ask", "cursor", "--write", "--background", "Build")
                        .stdout())
                .matches("[0-9a-z-]+\n");

        Sandbox.Finished refused = sandbox.runJar("ask", "cursor", "--background", "Look");
        assertThat(refused.exitCode()).isNotZero();
        assertThat(refused.stdout() + refused.stderr()).contains("raise AGENT_BRIDGE_MAX_AGENTS");

        Sandbox.Finished waiting = sandbox.runJar("ask", "cursor", "--write", "--background", "Build more");
        assertThat(waiting.stdout()).matches("[0-9a-z-]+\n");
        assertThat(new JobStore(sandbox.state()).untold())
                .as("a refusal is not reported again")
                .hasSize(2);
        sandbox.write("../gate", "");
        sandbox.runJar("jobs", waiting.stdout().strip(), "--follow");
    }
}
