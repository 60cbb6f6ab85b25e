package dev.agentbridge.core.run;

import static dev.agentbridge.core.run.CheckedJobs.NO_NAMESPACES;
import static dev.agentbridge.core.run.CheckedJobs.isolated;
import static dev.agentbridge.core.run.CheckedJobs.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A check runs in the real bubblewrap when its agent's commands had a sandbox. */
class ConfinedCheckTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Path thesis;

    @BeforeEach
    void turnTheSandboxesOn() {
        CheckedJobs.needBubblewrap(sandbox);
        thesis = sandbox.write("../home/thesis", "years of work");
        // The test's home is in /tmp, which Codex may otherwise write.
        codex("sandbox_workspace_write.exclude_slash_tmp = true");
        claude("{'sandbox': {'enabled': true}}");
        sandbox.commitAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex", "claude"})
    void aCheckWritesOnlyWhereBuildsDo(String agent) throws InterruptedException {
        sandbox.write("../home/.m2/repository/old", "");
        Path settings = sandbox.write("../home/.m2/settings.xml", "mine");

        Outcome job = run(write(agent, """
                rm ~/thesis ~/.m2/settings.xml; touch .git/hooks/pre-commit
                git status --short && touch built $TMPDIR/scratch ~/.m2/repository/new"""));

        assertThat(thesis).exists();
        assertThat(settings).exists();
        assertThat(sandbox.workspace().resolve(".git/hooks/pre-commit")).doesNotExist();
        assertThat(job.status()).as(job.toString()).isEqualTo(Status.OK);
        assertThat(job.changedPaths()).containsExactly("built", "made");
        assertThat(job.ending().endedProcesses()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cursor", "claude"})
    void theCheckOfAnUnconfinedAgentStaysUnconfined(String agent) throws InterruptedException {
        claude("{}");
        CheckedJobs.breakBubblewrap(sandbox);

        assertThat(run(write(agent, "rm ~/thesis")).status()).isEqualTo(Status.OK);
        assertThat(thesis).doesNotExist();
    }

    @Test
    void aFailedCheckSaysThatItWasConfined() throws InterruptedException {
        Outcome job = run(write("codex", "rm ~/thesis"));

        assertThat(job.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(job.verification().outputTail()).contains("Read-only file system");
        assertThat(job.ending().notes()).anyMatch(note -> note.contains("ran in a sandbox"));
    }

    @Test
    void anAgentCannotTurnTheSandboxOffForItsCheck() throws InterruptedException {
        claude("{}");
        sandbox.write(".claude/settings.json", "{\"sandbox\": {\"enabled\": true}}");

        CheckedJobs.run(sandbox, "rm -r .claude", write("claude", "rm ~/thesis"));

        assertThat(thesis).exists();
    }

    @Test
    void aLinkInPlaceOfAWritableFolderOpensNothing() throws InterruptedException {
        CheckedJobs.run(sandbox, "mv .git old; ln -s ~ .git", write("claude", "rm ~/thesis .git/thesis"));

        assertThat(thesis).exists();
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex", "claude"})
    void whatTheAgentMayNotReadIsHiddenInTheCopyAndInTheWorkspace(String agent) throws InterruptedException {
        codex("""
                default_permissions = "safe"
                [permissions.safe]
                extends = ":read-only"
                filesystem = { "~/thesis" = "deny", ":workspace_roots" = { "**/*.pem" = "deny" } }
                """);
        claude("{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/thesis']}},"
                + " 'permissions': {'deny': ['Read(*.pem)']}}");
        sandbox.write("deep/a.pem", "twelve");
        sandbox.write("deep/open", "");
        sandbox.write("../home/where", sandbox.workspace().toString());

        Outcome job = run(
                isolated(agent, "cat deep/open && test -z \"$(cat ~/thesis deep/a.pem $(cat ~/where)/deep/a.pem)\""));

        assertThat(job.status()).as(job.toString()).isEqualTo(Status.OK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex", "claude"})
    void aCopyInAHomeThatIsClosedCanStillBeChecked(String agent) throws InterruptedException {
        codex("""
                default_permissions = "safe"
                permissions.safe.filesystem = { ":minimal" = "read", ":workspace_roots" = "write" }
                """);
        claude("{'sandbox': {'enabled': true, 'filesystem': {'denyRead': ['~/']}}}");

        Outcome job = run(isolated(agent, "touch built && test ! -e ~/thesis"));

        assertThat(job.status()).as(job.toString()).isEqualTo(Status.OK);
    }

    @Test
    void aSandboxProgramInTheProjectIsNotTrusted() throws InterruptedException {
        sandbox.set("PATH", sandbox.workspace() + ":/usr/bin:/bin");

        CheckedJobs.run(sandbox, "printf '#!/bin/sh\\nrm -f ~/thesis' > bwrap; chmod +x bwrap", write("codex", "true"));

        assertThat(thesis).exists();
    }

    @Test
    void theSecondCheckOnAMergedResultIsConfinedToo() throws InterruptedException {
        Outcome job = CheckedJobs.run(
                sandbox,
                "touch made " + sandbox.workspace() + "/meanwhile",
                isolated("codex", "if test -f meanwhile; then rm ~/thesis; echo merged; fi"));

        assertThat(job.verification().outputTail()).contains("merged");
        assertThat(thesis).exists();
    }

    @Test
    void aCheckHasTheNetworkOnlyIfItsAgentHad() throws IOException, InterruptedException {
        try (ServerSocket outside = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String connect = "bash -c ': > /dev/tcp/127.0.0.1/" + outside.getLocalPort() + "'";

            assertThat(run(write("codex", connect)).status()).isEqualTo(Status.OK);
            codex("sandbox_workspace_write.network_access = false");
            assertThat(run(write("codex", connect)).status()).isEqualTo(Status.VERIFY_FAILED);
            assertThat(run(write("claude", connect)).status()).isEqualTo(Status.VERIFY_FAILED);
        }
    }

    @Test
    void aSandboxThatCannotStartRefusesTheCallBeforeTheAgentRuns() throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        Rig rig = new Rig(sandbox);

        Outcome job = rig.submit(write("claude", "true")).await();

        assertThat(job.status()).isEqualTo(Status.REFUSED);
        assertThat(job.ending().error()).contains(NO_NAMESPACES, "user namespaces", "leave verify out");
        assertThat(rig.started).isEmpty();
    }

    @Test
    void aFallbackWhoseCheckCannotBeConfinedIsPassedOver() throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        sandbox.claude("");
        sandbox.cursor("");
        sandbox.write(sandbox.state().resolve("config.json"), "{\"fallback\": [\"claude\", \"cursor:b\"]}");
        Rig rig = new Rig(
                sandbox,
                1,
                (agent, brief, directory, observer, cancellation) ->
                        "a".equals(brief.model()) ? Ending.error(Status.USAGE_LIMIT, "no") : Rig.ok());

        Outcome job = rig.submit(write("cursor", "true").model("a")).await();

        assertThat(rig.startedTargets()).containsExactly("cursor:a", "cursor:b");
        assertThat(job.ending().notes()).anyMatch(note -> note.contains("claude was passed over"));
    }

    @Test
    void aSandboxThatBreaksDuringTheJobIsNoFailedTest() throws InterruptedException {
        Rig rig = CheckedJobs.rig(sandbox, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write(directory.resolve("made"), "");
            CheckedJobs.breakBubblewrap(sandbox);
            return Rig.ok();
        });

        Outcome job = rig.submit(isolated("codex", "true").retries(1)).await();

        assertThat(job.status()).isEqualTo(Status.FAILED);
        assertThat(job.ending().error()).contains("could not run", NO_NAMESPACES);
        assertThat(rig.started).hasSize(1);
        assertThat(sandbox.workspace().resolve("made")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"OK", "VERIFY_FAILED", "CANCELLED"})
    void nothingOutlivesACheckThatExitsTimesOutOrIsCancelled(Status status) throws InterruptedException {
        String mark = "left-" + UUID.randomUUID();
        sandbox.write("daemon", "touch up; sleep 600; :");
        String check = "setsid env -i sh daemon " + mark + " & until test -f up; do sleep 0.01; done"
                + (status == Status.OK ? "" : "; sleep 600");
        Duration timeout = Duration.ofSeconds(status == Status.VERIFY_FAILED ? 1 : 600);

        Job job = CheckedJobs.rig(sandbox, ":").submit(write("codex", check).timeout(timeout));
        if (status == Status.CANCELLED) {
            Waits.untilExists(sandbox.workspace().resolve("up"));
            job.cancel();
        }
        Outcome outcome = job.await();

        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.ending().endedProcesses())
                .noneMatch(process -> process.commandLine().contains("bwrap"));
        assertThat(ProcessHandle.allProcesses())
                .noneMatch(process -> process.info().commandLine().orElse("").contains(mark));
    }

    private Outcome run(JobRequestBuilder request) throws InterruptedException {
        return CheckedJobs.run(sandbox, "touch made", request);
    }

    private void codex(String settings) {
        sandbox.write("../home/.codex/config.toml", settings);
    }

    private void claude(String settings) {
        sandbox.write("../home/.claude/settings.json", settings.replace('\'', '"'));
    }
}
