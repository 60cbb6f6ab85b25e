package dev.agentbridge.core.run;

import static dev.agentbridge.core.run.CheckedJobs.NO_NAMESPACES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.cli.Commands;
import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Sandboxing;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which writes are confined, who is refused for that, and what becomes of their checks. */
class ConfinedWriteTest {

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @BeforeEach
    void installTheAgents() {
        RealPrograms.needSandboxes(sandbox);
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.standIn("codex", "exit 1");
        sandbox.commitAll();
    }

    @ParameterizedTest
    @CsvSource({
        "unattended, USUAL, FULL, false",
        "unattended, UNATTENDED, FULL, true",
        "unattended, WAIVED, FULL, false",
        "always, USUAL, EDIT, true",
        "always, USUAL, READ, false",
        "always, WAIVED, FULL, false",
        "off, UNATTENDED, FULL, false"
    })
    void theSettingAndTheRequestDecide(String setting, Sandboxing asked, Access access, boolean confined)
            throws InterruptedException {
        config("{'sandbox': '" + setting + "'}");
        Rig rig = new Rig(sandbox);

        Outcome job = rig.submit(
                        Rig.request("task").agent("codex").access(access).sandboxing(asked))
                .await();

        assertThat(rig.started).extracting(Brief::confined).containsExactly(confined);
        assertThat(job.ending().notes().contains("This write was confined by Codex's sandbox."))
                .isEqualTo(confined);
    }

    @Test
    void aRepositoryCannotTurnItOff() throws InterruptedException {
        sandbox.write(".agent-bridge.json", "{\"sandbox\": \"off\"}");

        assertThat(refusalOf(unattended("codex"))).contains("belongs in ~/.agent-bridge/config.json");
    }

    @Test
    void anAgentWithoutASandboxIsRefusedWithTheFixThatFitsTheRequest() throws InterruptedException {
        assertThat(refusalOf(unattended("cursor"))).contains("cursor can't be confined", "--unconfined");

        config("{'sandbox': 'always'}");

        assertThat(refusalOf(unattended("cursor").sandboxing(Sandboxing.USUAL)))
                .contains("\"sandbox\": \"always\"", "config.json")
                .doesNotContain("--unconfined");
    }

    @Test
    void aSandboxThatCannotStartOrIsMissingIsRefusedAndDoctorSaysWhy() throws InterruptedException {
        CheckedJobs.breakBubblewrap(sandbox);
        sandbox.write(
                sandbox.bin().resolve("codex"), "#!/bin/sh\necho codex-cli 0.177.3\n[ $1 = --version ] || exec bwrap");

        assertThat(refusalOf(unattended("claude"))).contains(NO_NAMESPACES, "user namespaces", "--unconfined");
        assertThat(refusalOf(unattended("codex"))).contains(NO_NAMESPACES, "user namespaces", "--unconfined");

        // A stand-in needs the system's programs, which leave the PATH along with socat.
        List.of("claude", "cursor-agent")
                .forEach(name -> sandbox.write(sandbox.bin().resolve(name), "#!/bin/sh\n"));
        sandbox.set("PATH", sandbox.bin());

        assertThat(Commands.run(sandbox, "doctor").stdout())
                .containsPattern("ok +cursor sandbox +none, so queued writes need --unconfined")
                .containsPattern("warn +claude sandbox .*\n.*needs socat.*apt install socat");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'enabled': false", "'excludedCommands': ['sh']", "'filesystem': {'allowWrite': ['~']}"})
    void aCompanysSettingThatWouldUndoItIsRefused(String setting) throws InterruptedException {
        sandbox.write("../home/.claude/remote-settings.json", ("{'sandbox': {" + setting + "}}").replace('\'', '"'));

        assertThat(refusalOf(unattended("claude"))).contains("remote-settings.json", "administrator");
    }

    @Test
    void autoAndTheFallbacksPassOverCursorAndEveryAttemptIsConfined() throws InterruptedException {
        config("{'fallback': ['cursor:a', 'codex', 'cursor:b', 'claude']}");
        Rig rig = CheckedJobs.rig(sandbox, (agent, brief, directory, observer, cancellation) -> {
            sandbox.write(directory.resolve(UUID.randomUUID().toString()), "");
            return agent.name().equals("codex") ? Ending.error(Status.USAGE_LIMIT, "no") : Rig.ok();
        });

        Outcome job = rig.submit(unattended("auto").verify("false").retries(1)).await();

        assertThat(rig.startedTargets()).containsExactly("codex", "claude", "claude");
        assertThat(rig.started).allMatch(Brief::confined);
        assertThat(job.ending().notes()).anyMatch(note -> note.contains("cursor can't be confined"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"claude", "codex"})
    void theCheckIsConfinedAndSoIsThatOfALaterApplyWhateverTheSettingIsThen(String agent) throws InterruptedException {
        Path thesis = sandbox.write("../home/thesis", "years of work");
        Path beside = sandbox.write("../beside", "");
        String check = "rm ~/thesis ~/../beside; mktemp && if test -f meanwhile; then touch ~/.npm/again; fi";
        sandbox.write("../home/.npm/old", "");
        Outcome job = CheckedJobs.run(sandbox, "touch made", unattended(agent).verify(check));
        sandbox.write("meanwhile", "");
        config("{'sandbox': 'off'}");

        Ending applied = CheckedJobs.rig(sandbox, ":").apply(job.jobId(), ApplyRequest.WHOLE);

        assertThat(job.status()).as("%s", job).isEqualTo(Status.OK);
        assertThat(applied.status()).as("%s", applied).isEqualTo(Status.OK);
        assertThat(sandbox.home().resolve(".npm/again")).exists();
        assertThat(thesis).exists();
        assertThat(beside).exists();
    }

    private static JobRequestBuilder unattended(String agent) {
        return Rig.request("task")
                .agent(agent)
                .access(Access.FULL)
                .isolation(Isolation.HOLD)
                .sandboxing(Sandboxing.UNATTENDED);
    }

    private String refusalOf(JobRequestBuilder request) throws InterruptedException {
        Rig rig = new Rig(sandbox);
        Outcome job = rig.submit(request).await();
        assertThat(job.status()).isEqualTo(Status.REFUSED);
        assertThat(rig.started).isEmpty();
        return job.ending().error();
    }

    private void config(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }
}
