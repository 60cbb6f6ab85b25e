package dev.agentbridge.process;

import static dev.agentbridge.process.Scripts.SPARING_WORKERS;
import static dev.agentbridge.process.Scripts.finish;
import static dev.agentbridge.process.Scripts.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Exit.Cause;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
class ProcessTreeTest {
    private static final String WORKER = """
            sh -c 'sleep 120 & echo $$ $! > workers; wait' worker-server &
            until [ -s workers ]; do sleep 0.01; done
            """;

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scripts output = new Scripts();

    @ParameterizedTest
    @EnumSource
    void aTimeoutEndsTheWholeFamilyAndNoOtherRun(Systems system) throws IOException {
        try (ProcessRunner runner = system.runner(sandbox.environment())) {
            Family family = new Family(sandbox, system.traceable);
            Supervised run = runner.start(sh(sandbox, family.script() + "wait"), output, SPARING_WORKERS);
            Supervised neighbour = runner.start(sh(sandbox, "cat"), output, SPARING_WORKERS);
            family.awaitStart();
            assertThat(family.alive()).isEqualTo(system.traceable);

            Exit exit = run.await(Duration.ofMillis(1), new Cancellation());

            assertThat(exit.cause()).isEqualTo(Cause.TIMED_OUT);
            assertThat(family.alive()).isEmpty();
            neighbour.closeInput();
            assertThat(finish(neighbour).code()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LINUX", "MACOS"})
    void aLingeringProgramIsEndedWithAllButItsWorker(Systems system) throws IOException {
        try (ProcessRunner runner = system.runner(sandbox.environment())) {
            Family family = new Family(sandbox, system.traceable);
            Supervised run = runner.start(sh(sandbox, WORKER + family.script() + "wait"), output, SPARING_WORKERS);
            family.awaitStart();
            List<ProcessHandle> workers = workers();

            run.finishSoon();

            assertThat(finish(run).cause()).isEqualTo(Cause.LINGERED);
            assertThat(family.alive()).isEmpty();
            assertThat(workers).allMatch(worker -> Waits.isRunning(worker.pid()));
            workers.forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void aWorkerThatHoldsStdoutDoesNotCostTheLastLine() throws IOException {
        try (ProcessRunner runner = new ProcessRunner(sandbox.environment())) {
            Family family = Family.widest(sandbox);
            String script = WORKER + family.script() + "printf 'no newline'; sleep 0.1";

            Exit exit = finish(runner.start(sh(sandbox, script), output, SPARING_WORKERS));

            assertThat(exit)
                    .usingRecursiveComparison()
                    .ignoringFields("ended")
                    .isEqualTo(new Exit(Cause.EXITED, 0, ""));
            assertThat(output.lines).containsExactly("no newline");
            assertThat(family.alive()).isEmpty();
            workers().forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void aCancelledRunMaySayGoodbyeButKeepsNoWorker() throws IOException {
        try (ProcessRunner runner = new ProcessRunner(sandbox.environment())) {
            String script = "trap 'echo goodbye; exit' TERM\n" + WORKER + "echo up; wait";
            Supervised run = runner.start(sh(sandbox, script), output, SPARING_WORKERS);
            Waits.until("it is up", () -> output.lines.contains("up"));
            List<ProcessHandle> workers = workers();
            Cancellation cancellation = new Cancellation();
            cancellation.cancel();

            assertThat(run.await(Waits.PATIENCE, cancellation).cause()).isEqualTo(Cause.CANCELLED);
            assertThat(output.lines).containsExactly("up", "goodbye");
            assertThat(workers).noneMatch(worker -> Waits.isRunning(worker.pid()));
        }
    }

    @Test
    void closingEndsEveryRunAndStartsNoMore() throws IOException {
        ProcessRunner runner = new ProcessRunner(sandbox.environment());
        List<Family> families = List.of(Family.widest(sandbox), Family.widest(sandbox));
        for (Family family : families) {
            runner.start(sh(sandbox, family.script() + "wait"), output, SPARING_WORKERS);
        }
        families.forEach(Family::awaitStart);

        runner.close();

        assertThat(families).flatMap(Family::alive).isEmpty();
        assertThatThrownBy(() -> runner.start(sh(sandbox, "true"), output, SPARING_WORKERS))
                .hasMessageContaining("shutting down");
        assertThat(runner.capture(sh(sandbox, "true"), new byte[0], Waits.PATIENCE)
                        .succeeded())
                .isTrue();
    }

    @Test
    void aHelperPastItsDeadlineIsEndedWithItsDescendants() throws IOException {
        try (ProcessRunner runner = new ProcessRunner(sandbox.environment())) {
            Command hanging = sh(sandbox, "setsid sleep 120 & echo $$ $!; wait");
            List<Captured> attempts = new ArrayList<>();
            Waits.until("a helper gets as far as printing", () -> {
                attempts.add(0, runner.capture(hanging, new byte[0], Duration.ofMillis(200)));
                return attempts.get(0).stdout().length > 0;
            });

            assertThat(attempts.get(0).timedOut()).isTrue();
            assertThat(attempts.get(0).stdoutText().strip().split(" "))
                    .noneMatch(pid -> Waits.isRunning(Long.parseLong(pid)));
        }
    }

    @Test
    void aStrangerThatWasGivenTheRunsPidIsLeftAlone() {
        Process stranger = sandbox.start(sandbox.command(List.of("setsid", "sleep", "120")));
        ProcessTable table = ProcessTable.detect();
        Waits.until("it leads a group", () -> table.commandLine(stranger.pid()).equals("sleep 120"));
        Root earlier = Root.planned(table).startedAs(stranger.pid(), table.startOf(stranger.pid()) - 1, true);

        assertThat(new ProcessTree(table, earlier).end(() -> Duration.ZERO)).isEmpty();

        assertThat(Waits.isRunning(stranger.pid())).isTrue();
    }

    @Test
    void aProcessWithNoGroupOrOlderThanTheRunIsNoMember() {
        Process stranger = sandbox.start(sandbox.command(List.of("sleep", "120")));
        long ownPid = ProcessHandle.current().pid();
        long runPid = Integer.MAX_VALUE;
        ProcessTable groupless = root -> List.of(new ProcessTable.Row(stranger.pid(), ownPid, 0, false));
        ProcessTable inGroup = root -> List.of(new ProcessTable.Row(stranger.pid(), ownPid, runPid, false));
        long started = groupless.startOf(stranger.pid());

        new ProcessTree(groupless, Root.planned(groupless).startedAs(runPid, started, false)).end(() -> Duration.ZERO);
        new ProcessTree(inGroup, Root.planned(inGroup).startedAs(runPid, started + 1, true)).end(() -> Duration.ZERO);

        assertThat(Waits.isRunning(stranger.pid())).isTrue();
    }

    @Test
    void onAMacAJdkThatCannotDescribeAProcessLeavesItToPs() throws IOException {
        PsTable table = new PsTable(PsTable.PS, process -> {
            throw new RuntimeException("Input/output error");
        });

        assertThat(endOn(table, Family.TAGGED).ended())
                .extracting(SeenProcess::commandLine)
                .contains("sleep 120");
    }

    @Test
    void onAMacAPsThatPrintsNothingLeavesItToTheJdk() throws IOException {
        endOn(new PsTable("/bin/true", ProcessHandle::info), Systems.WINDOWS.traceable);
    }

    @Test
    void theProgramIsEndedThoughNoTableListsIt() throws IOException {
        endOn(root -> List.of(), List.of("agent"));
    }

    @Test
    void onAMacPerlsOwnVariablesReachTheProgramAndDoNotStopIt() throws IOException {
        sandbox.set("PERL5OPT", "-MNo::Such::Module");
        try (ProcessRunner runner = Systems.MACOS.runner(sandbox.environment())) {
            Exit exit = finish(runner.start(sh(sandbox, "echo $PERL5OPT"), output, SPARING_WORKERS));

            assertThat(exit.stderr()).isEmpty();
            assertThat(output.lines).containsExactly("-MNo::Such::Module");
        }
    }

    /** Stops a run under this table, and requires these members to go. */
    private Exit endOn(ProcessTable table, List<String> members) throws IOException {
        Environment environment = sandbox.environment();
        Platform mac = new Platform(table, Platform.perlGroup(environment), Optional.empty());
        try (ProcessRunner runner = new ProcessRunner(() -> new ProcessStarter(environment, mac, List.of("true")))) {
            Family family = new Family(sandbox, members);
            Supervised run = runner.start(sh(sandbox, family.script() + "exec sleep 120"), output, SPARING_WORKERS);
            family.awaitStart();
            run.stop();
            Exit exit = finish(run);
            family.awaitEnd();
            return exit;
        }
    }

    private List<ProcessHandle> workers() throws IOException {
        return Stream.of(Files.readString(sandbox.workspace().resolve("workers"))
                        .strip()
                        .split(" "))
                .map(pid -> ProcessHandle.of(Long.parseLong(pid)).orElseThrow())
                .toList();
    }
}
