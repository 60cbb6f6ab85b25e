package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The free question that a job puts to Codex before it starts a run that could spend credits. */
class CapsCheckIT {
    private final String spent = StandIn.print(
            "{\"id\":2,\"result\":{\"rateLimits\":{\"primary\":{\"usedPercent\":100,\"windowDurationMins\":300,"
                    + "\"resetsAt\":" + (Instant.now().getEpochSecond() + 3600) + "}}}}");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theFirstCallIsNotStartedAtASpentCap() throws IOException {
        StandIn runs = codex(spent);

        assertThat(sandbox.runHere("ask", "codex", "Go").stderr()).contains("was not started", "paid_usage");
        assertThat(runs.calls()).isEmpty();
    }

    @Test
    void aCodexThatNeverAnswersHoldsUpOnlyOneCall() throws IOException {
        StandIn runs = codex("");

        sandbox.runHere("ask", "codex", "Go");
        sandbox.runHere("ask", "codex", "Go");

        assertThat(runs.calls()).hasSize(2);
        assertThat(questions()).hasContent("asked");
    }

    @Test
    void nothingIsAskedForARefusedCallOrWhenPaidUsageIsAllowed() throws IOException {
        StandIn runs = codex(spent);
        Path rules = sandbox.write(".agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");
        assertThat(sandbox.runHere("ask", "codex", "Go").stderr()).contains("refused");

        Files.delete(rules);
        sandbox.write(sandbox.state().resolve("config.json"), "{\"paid_usage\": true}");
        sandbox.runHere("ask", "codex", "Go");

        assertThat(runs.calls()).hasSize(1);
        assertThat(questions()).doesNotExist();
    }

    /** A stand-in reads its input to the end first, so the server, whose input stays open, is a script of its own. */
    private StandIn codex(String reply) throws IOException {
        StandIn runs = sandbox.standIn("codex", "exit 1");
        Path front = sandbox.write(
                sandbox.bin().resolve("codex-front"),
                "#!/bin/sh\n[ \"$1\" = app-server ] || exec " + StandIn.quote(runs.executable()) + " \"$@\"\n"
                        + "head -n 3 | grep -q rateLimits || exit 0\n" + "echo asked >> " + StandIn.quote(questions())
                        + "\n" + reply + "cat > /dev/null\n");
        Files.setPosixFilePermissions(front, PosixFilePermissions.fromString("rwx------"));
        sandbox.set("CODEX_CLI_PATH", front);
        return runs;
    }

    private Path questions() {
        return sandbox.root().resolve("questions");
    }
}
