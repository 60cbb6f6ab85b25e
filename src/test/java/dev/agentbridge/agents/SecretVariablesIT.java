package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Secrets inside the values of variables with harmless names, from the user's shell to the stored job. */
class SecretVariablesIT {
    private static final String PROXY = "http://me:MARK-of-proxy@proxy.invalid:3128";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void exportSecrets() {
        sandbox.commitAll();
        sandbox.set("DATABASE_URL", "postgres://app:MARK-of-db@db.invalid/app")
                .set("GH", "ghp_MARK" + "a1B2".repeat(8))
                .set("TEST_DB", "postgres://app:local-one@localhost/app")
                .set("HTTPS_PROXY", PROXY);
    }

    @Test
    void aFailedAgentHadNoneButItsProxyAndTheReceiptNamesThem() throws IOException {
        StandIn cursor = sandbox.cursor("echo \"$DATABASE_URL $HTTPS_PROXY bad login MARK-of-proxy\" >&2; exit 1");

        Sandbox.Finished ask = sandbox.runJar("ask", "cursor", "Go");

        assertThat(cursor.call(1).environment())
                .doesNotContainKeys("DATABASE_URL", "GH")
                .containsKey("TEST_DB")
                .containsEntry("HTTPS_PROXY", PROXY);
        assertThat(ask.stderr()).contains("bad login", "from cursor: DATABASE_URL, GH.", "AGENT_BRIDGE_PASS_ENV");
        assertNothingKept(ask);
    }

    @Test
    void aFailedCheckGetsOnlyWhatWasPassedAndItsOutputHidesThat() throws IOException {
        sandbox.cursor(CursorStream.answers("Done."));
        sandbox.set("REPORTS", "Server=db.invalid;Password=MARK-of-reports")
                .set("NPM_TOKEN", "MARK-of-npm")
                .set("AGENT_BRIDGE_PASS_ENV", "REPORTS,NPM_TOKEN");

        Sandbox.Finished ask = sandbox.runJar(
                "ask", "cursor", "--write", "--verify", "echo \"[$DATABASE_URL$GH] $REPORTS $NPM_TOKEN\"; false", "Go");

        assertThat(ask.stderr())
                .contains(
                        "[] Server=db.invalid;Password=[REDACTED] [REDACTED]",
                        "from the verify command: DATABASE_URL, GH.",
                        "AGENT_BRIDGE_PASS_ENV");
        assertNothingKept(ask);
    }

    @Test
    void gitStillWorksWhenOneOfItsNumberedSettingsIsWithheld() {
        StandIn cursor = sandbox.cursor("git config --list > $CALL/git\n" + CursorStream.answers("Done."));
        sandbox.set("GIT_CONFIG_COUNT", 2)
                .set("GIT_CONFIG_KEY_0", "http.extraHeader")
                .set("GIT_CONFIG_VALUE_0", "Authorization: Basic MARK-of-git")
                .set("GIT_CONFIG_KEY_1", "user.name")
                .set("GIT_CONFIG_VALUE_1", "Ada");

        Sandbox.Finished ask = sandbox.runJar("ask", "cursor", "Go");

        assertThat(cursor.call(1).read("git")).contains("user.name=Ada").doesNotContain("MARK");
        assertThat(ask.stderr()).doesNotContain("withheld");
    }

    @Test
    void aGatewaysAddressReachesItsOwnAgentAlone() {
        StandIn claude = sandbox.claude("exit 1");
        StandIn codex = sandbox.standIn("codex", "exit 1");
        sandbox.set("ANTHROPIC_BASE_URL", "https://me:MARK-one@gateway.invalid")
                .set("OPENAI_BASE_URL", "https://me:MARK-two@gateway.invalid");

        sandbox.runJar("ask", "claude", "Go");
        sandbox.runJar("ask", "codex", "Go");

        assertThat(claude.call(1).environment())
                .containsKey("ANTHROPIC_BASE_URL")
                .doesNotContainKey("OPENAI_BASE_URL");
        assertThat(codex.call(1).environment()).containsKey("OPENAI_BASE_URL").doesNotContainKey("ANTHROPIC_BASE_URL");
    }

    private void assertNothingKept(Sandbox.Finished ask) throws IOException {
        assertThat(ask.stdout() + ask.stderr()).doesNotContain("MARK");
        try (Stream<Path> files = Files.walk(sandbox.state().resolve("jobs"))) {
            assertThat(Stream.concat(files, Stream.of(sandbox.state().resolve("log.jsonl")))
                            .filter(Files::isRegularFile))
                    .anyMatch(file -> file.endsWith("job.json"))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("MARK"));
        }
    }
}
