package dev.agentbridge.agents.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a call when Codex doesn't say which permission profiles are allowed. */
class AllowedProfilesTest {
    private static final String CHATGPT = "Logged in using ChatGPT";
    private static final String NO_LIST = "echo '{\"id\":2,\"result\":{\"requirements\":null}}'";

    /** What the real Codex answers when it can't fetch a company's requirements. */
    private static final String NOT_FETCHED = "echo '{\"id\":2,\"error\":{\"code\":-32603,\"message\":"
            + "\"failed to read configuration layers: timed out waiting for cloud config bundle after 20s\"}}'";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @ValueSource(strings = {NOT_FETCHED, "exit 101"})
    void aLoginThatMayBeACompanysIsRefused(String server) throws IOException {
        StandIn runs = codex("0.177.4", CHATGPT, server);

        assertThat(ask()).contains("status: refused", "did not say which permission profiles");
        assertThat(runs.calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0.137.0, " + CHATGPT, "0.177.4, Logged in using an API key", "0.177.4, Not logged in"})
    void aCodexThatCanHaveNoSuchListRuns(String version, String login) throws IOException {
        StandIn runs = codex(version, login, NOT_FETCHED);

        ask();

        assertThat(runs.call(1).arguments()).containsSequence("--sandbox", "read-only");
    }

    @Test
    void oneCrashDoesNotStopAPersonalPlan() throws IOException {
        String crashed = StandIn.quote(sandbox.root().resolve("crashed"));
        StandIn runs = codex("0.177.4", CHATGPT, "mkdir " + crashed + " && exit 1; " + NO_LIST);

        ask();

        assertThat(runs.call(1).arguments()).containsSequence("--sandbox", "read-only");
    }

    private String ask() {
        return sandbox.runHere("ask", "codex", "Go").stderr();
    }

    private StandIn codex(String version, String login, String server) throws IOException {
        StandIn runs = sandbox.standIn("codex", "exit 1");
        Path front = sandbox.write(sandbox.bin().resolve("codex-front"), """
                #!/bin/sh
                case "$1" in
                  --version) echo codex-cli %s ;;
                  login) echo %s >&2 ;;
                  app-server) head -n 3 | grep -q configRequirements || exit 0; %s ;;
                  *) exec %s "$@" ;;
                esac
                """.formatted(
                        version, login, server, StandIn.quote(runs.executable())));
        Files.setPosixFilePermissions(front, PosixFilePermissions.fromString("rwx------"));
        sandbox.set("CODEX_CLI_PATH", front);
        return runs;
    }
}
