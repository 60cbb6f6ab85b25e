package dev.agentbridge.core.queue;

import static dev.agentbridge.model.TaskState.DONE;
import static dev.agentbridge.model.TaskState.FAILED;
import static dev.agentbridge.model.TaskState.QUEUED;
import static dev.agentbridge.model.TaskState.RUNNING;
import static dev.agentbridge.model.TaskState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.Rig;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.store.PauseRecord;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** When and where the queue starts a task: through limits, faults and changes of the rules. */
class WaitingTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final List<Map<String, String>> variablesOfRuns = new CopyOnWriteArrayList<>();
    private volatile BiFunction<Brief, Observer, Ending> agent = (brief, observer) -> Rig.ok();
    private Night night;

    @BeforeEach
    void begin() {
        night = new Night(sandbox, 4, (who, brief, directory, observer, cancellation) -> {
            variablesOfRuns.add(who.cli().environment().variables());
            return agent.apply(brief, observer);
        });
    }

    @AfterEach
    void end() {
        night.close();
    }

    @Test
    void oneLimitHoldsEveryTaskOfThatPlanUntilTheVerySecondOfItsReset() throws IOException {
        Instant reset = night.rig.now.plus(Duration.ofDays(3));
        agent = (brief, observer) -> night.rig.now.isBefore(reset) ? limit(reset) : Rig.ok();
        addMany("alpha", 10);

        assertThat(night.work()).isFalse();
        int refused = night.rig.started.size();
        night.rig.now = reset.minusSeconds(1);
        night.work();

        assertThat(refused).isBetween(1, 4);
        assertThat(night.rig.started).hasSize(refused);
        assertThat(night.stored()).allMatch(task -> task.state() == WAITING && reset.equals(task.resumesAt()));
        night.pass(Duration.ofSeconds(1));
        assertThat(night.work()).isTrue();
        assertThat(night.stored()).allMatch(task -> task.state() == DONE && "alpha".equals(task.plan()));
    }

    @Test
    void aLimitWithoutAResetIsTriedAtLengtheningIntervalsByOneTask() throws IOException {
        agent = (brief, observer) -> limit(null);
        addMany("gamma", 5);
        night.work();
        int atFirst = night.rig.started.size();

        List<Long> waits = new ArrayList<>();
        for (int tries = 0; tries < 4; tries++) {
            Instant next = night.task("q5").resumesAt();
            waits.add(Duration.between(night.rig.now, next).toMinutes());
            night.rig.now = next;
            night.work();
        }

        assertThat(waits).containsExactly(15L, 30L, 60L, 60L);
        assertThat(night.rig.started).hasSize(atFirst + 4);
    }

    @Test
    void theOthersFollowAsSoonAsTheTaskThatTriesAPlanHasGotToWork() throws IOException {
        agent = (brief, observer) -> limit(null);
        addMany("gamma", 2);
        night.work();
        agent = (brief, observer) -> {
            Night.step(observer, "working");
            Waits.until(
                    "both tasks run",
                    () -> night.stored().stream().noneMatch(task -> task.state().isInLine()));
            return Rig.ok();
        };

        night.pass(Duration.ofMinutes(15));
        Waits.until("both are done", () -> night.workUntil(job -> true));

        assertThat(night.stored()).allMatch(task -> task.state() == DONE);
    }

    @Test
    void aResetThatTurnsOutLateIsTriedAgainSoonButNotAtOnce() throws IOException {
        Instant claimed = night.rig.now.minus(Duration.ofHours(5));
        agent = (brief, observer) -> limit(claimed);
        night.add(Night.read("gamma"), "Go.");

        night.work();

        assertThat(night.rig.started).hasSize(1);
        assertThat(night.task("q1").resumesAt()).isEqualTo(night.rig.now.plusSeconds(60));
    }

    @Test
    void aRetryTriesAPlanWhoseLimitTheUserHasRaised() throws IOException {
        agent = (brief, observer) -> limit(night.rig.now.plus(Duration.ofDays(20)));
        night.add(Night.read("gamma"), "Go.");
        night.work();
        agent = (brief, observer) -> Rig.ok();
        night.pass(Duration.ofMinutes(2));
        assertThat(night.work()).isFalse();

        night.backlog.retry(List.of("q1"));
        night.restart();

        assertThat(night.work()).isTrue();
    }

    @Test
    void theReserveIsKeptEvenFromATaskThatNamesItsPlanUntilTheUserLowersIt() throws IOException {
        Instant reset = night.rig.now.plus(Duration.ofHours(2));
        night.alpha.caps = () -> List.of(new CapUse("five_hour", 0.92, reset));
        night.add(Night.read("alpha"), "Named.");
        night.add(Night.read("auto"), "Anyone.");

        night.work();

        assertThat(night.rig.startedTargets()).containsExactly("beta");
        assertThat(night.task("q1")).returns(WAITING, TaskRecord::state).returns(reset, TaskRecord::resumesAt);
        assertThat(night.task("q1").reason()).contains("the last 10% is your reserve");
        night.configure("{'reserve': 5}");
        assertThat(night.work()).isTrue();
    }

    @Test
    void aLostLoginPausesItsPlanAndSaysWhy() throws IOException {
        night.alpha.loggedIn = false;
        agent = (brief, observer) -> brief.agent().equals("alpha") && !night.alpha.loggedIn
                ? Ending.error(Status.AUTH_REQUIRED, "Log in to alpha.")
                : Rig.ok();
        night.add(Night.read("alpha"), "Named.");
        night.add(Night.read("auto"), "Anyone.");

        night.work();
        night.pass(Duration.ofHours(1));
        night.work();

        assertThat(night.task("q2")).returns(DONE, TaskRecord::state).returns("beta", TaskRecord::plan);
        assertThat(night.task("q1").state()).isEqualTo(QUEUED);
        assertThat(night.backlog.state(null).faults())
                .singleElement()
                .extracting(PauseRecord::fault)
                .asString()
                .contains("not logged in", "alpha login");
        night.alpha.loggedIn = true;
        night.backlog.resume();
        assertThat(night.work()).isTrue();
        assertThat(night.task("q1").state()).isEqualTo(DONE);
    }

    @Test
    void tasksThatAllFailAtTheirStartPauseThePlanAndNoneIsGivenUp() throws IOException {
        agent = (brief, observer) -> Ending.error(Status.FAILED, "No route to the API.");
        addMany("alpha", 20);

        night.work();

        assertThat(night.rig.started.size()).isLessThan(8);
        assertThat(night.stored())
                .allMatch(task -> task.state() == QUEUED && task.reason().contains("No route to the API."));
        agent = (brief, observer) -> Rig.ok();
        night.pass(Duration.ofMinutes(1));
        assertThat(night.work()).isTrue();
        assertThat(night.stored()).allMatch(task -> task.state() == DONE);
    }

    @Test
    void tasksThatFailByThemselvesDontHoldUpThoseBehindThem() throws IOException {
        agent = (brief, observer) -> brief.task().contains("Bad") ? Ending.error(Status.FAILED, "Too long.") : Rig.ok();
        night.add(new NewTasks(Night.read("alpha").build(), List.of("Bad", "Bad", "Bad"), null, null, false, false));
        night.work();
        night.add(Night.read("alpha"), "Good");

        assertThat(night.work()).isTrue();
        assertThat(night.stored()).extracting(TaskRecord::state).containsExactly(FAILED, FAILED, FAILED, DONE);
    }

    @Test
    void aTaskIsAdmittedAgainUnderTheRulesOfTheMoment() throws IOException {
        night.add(Night.write("auto"), "Write.");
        night.add(Night.read("auto"), "Read.");
        night.configure("{'fallback': ['alpha', 'beta'], 'read_only': true,");
        assertThat(night.work()).isFalse();
        assertThat(night.stored())
                .allMatch(task -> task.state() == QUEUED && task.reason().contains("config.json"));

        night.configure("{'fallback': ['alpha', 'beta'], 'read_only': true, 'allowed_agents': ['beta']}");
        night.work();

        assertThat(night.rig.startedTargets()).containsExactly("beta");
        assertThat(night.task("q1").state()).isEqualTo(FAILED);
        assertThat(night.task("q1").reason()).contains("read_only");
    }

    @Test
    void anAgentWithoutASandboxWritesOnlyIfTheTaskSaysSo() throws IOException {
        night.configure("{'fallback': ['gamma', 'alpha']}");
        assertThatThrownBy(() -> night.add(Night.write("gamma"), "Go.")).hasMessageContaining("--unconfined");
        night.add(Night.write("auto"), "Confined.");
        night.alpha.sandboxFault = "It needs socat.";
        night.work();
        assertThat(night.task("q1").state()).isEqualTo(QUEUED);
        assertThat(night.task("q1").reason()).contains("It needs socat.");

        night.alpha.sandboxFault = null;
        night.pass(Duration.ofMinutes(5));
        night.work();
        night.add(new NewTasks(Night.write("auto").build(), List.of("Free."), null, null, false, true));
        night.work();

        assertThat(night.rig.startedTargets()).containsExactly("alpha", "gamma");
        assertThat(night.rig.started).extracting(Brief::confined).containsExactly(true, false);
    }

    @Test
    void aBudgetIsForTheWholeTaskHoweverManyJobsItTakes() throws IOException {
        agent = (brief, observer) -> {
            Night.step(observer, "working");
            return limit(null).withUsage(Usage.UNKNOWN.withCostUsd(0.75));
        };
        night.add(
                Night.read("auto")
                        .options(AgentOptions.builder()
                                .maxBudgetUsd(new BigDecimal("1.25"))
                                .build()),
                "Go.");

        night.work();

        assertThat(night.rig.started)
                .extracting(brief -> brief.options().maxBudgetUsd().doubleValue())
                .containsExactly(1.25, 0.5);
        assertThat(night.task("q1").reason()).contains("budget is spent");
    }

    @Test
    void aFullMachineIsWaitedForWithoutAJobForEachTry() throws IOException {
        sandbox.set("AGENT_BRIDGE_MAX_AGENTS", 1);
        night.restart();
        night.add(Night.read("alpha"), "Go.");
        FileMutex othersJob =
                FileMutex.tryAcquire(sandbox.state().resolve("slots/0")).orElseThrow();
        for (int look = 0; look < 3; look++) {
            night.work();
            night.pass(Duration.ofSeconds(2));
        }
        assertThat(sandbox.logRows()).hasSize(1);

        othersJob.close();

        assertThat(night.work()).isTrue();
        assertThat(night.task("q1").state()).isEqualTo(DONE);
    }

    @Test
    void aTaskRunsWithTheVariablesOfItsOwnShellAndNoSecretIsStored() throws IOException {
        sandbox.set("VIRTUAL_ENV", "/one").set("ALPHA_TOKEN", "first-secret").set("DB_PASSWORD", "second-secret");
        night.restart();
        night.add(Night.read("alpha"), "Go.");
        sandbox.set("VIRTUAL_ENV", "/other").set("ONLY_HERE", 1).set("ALPHA_TOKEN", "another-login");
        night.restart();
        assertThat(night.backlog.resume()).containsExactly("ALPHA_TOKEN");
        assertThat(night.work()).isTrue();
        assertThat(night.task("q1").reason()).contains("ALPHA_TOKEN").doesNotContain("DB_PASSWORD");

        sandbox.set("ALPHA_TOKEN", "first-secret");
        night.restart();
        night.work();

        assertThat(variablesOfRuns)
                .singleElement()
                .satisfies(variables -> assertThat(variables)
                        .containsEntry("VIRTUAL_ENV", "/one")
                        .containsEntry("ALPHA_TOKEN", "first-secret")
                        .doesNotContainKey("ONLY_HERE"));
        try (Stream<Path> files = Files.walk(sandbox.state().resolve("queue"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain("-secret"));
        }
    }

    @Test
    void aTaskIsRefusedAtOnceIfTheRunningWorkerLacksItsSecret() throws IOException {
        sandbox.set("ALPHA_TOKEN", "mine");
        night.restart();
        FileMutex worker = new QueueStore(sandbox.state())
                .claimWorker(new QueueStore.WorkerRecord(1, 1, Map.of()))
                .orElseThrow();

        try (worker) {
            assertThatThrownBy(() -> night.add(Night.read("alpha"), "Go."))
                    .hasMessageContainingAll("ALPHA_TOKEN", "queue stop");
            assertThat(night.add(Night.read("beta"), "This agent has no use for that secret."))
                    .isEqualTo("q1");
        }
    }

    @Test
    void aDamagedTaskFailsAloneAndAJobThatAPowerCutTookIsRunAgain() throws IOException {
        addMany("alpha", 2);
        Files.writeString(sandbox.state().resolve("queue/requests/q1.json"), "");
        new QueueStore(sandbox.state())
                .change(queue ->
                        queue.withTask(queue.tasks().get(1).as(RUNNING, null).withJobId("mmmmmmmm-aaaaaa")));

        night.work();

        assertThat(night.stored()).extracting(TaskRecord::state).containsExactly(FAILED, DONE);
        assertThat(night.task("q1").reason()).contains("q1.json");
    }

    @Test
    void tasksThatFailByThemselvesAreGivenUpInTheEndEvenIfNoOtherShowsThatThePlanWorks() throws IOException {
        agent = (brief, observer) -> Ending.error(Status.FAILED, "Too long.");
        addMany("alpha", 3);

        for (int tries = 0; !night.work(); tries++) {
            assertThat(tries).isLessThan(60);
            night.pass(Duration.ofMinutes(15));
        }

        assertThat(night.stored()).allMatch(task -> task.state() == FAILED);
    }

    @Test
    void anAgentThatLosesItsConnectionIsTriedThreeMoreTimesFromItsWork() throws IOException {
        agent = (brief, observer) -> {
            Night.step(observer, "step " + night.rig.started.size());
            return Ending.error(Status.FAILED, "ECONNRESET");
        };
        addMany("alpha", 1);
        List<Long> waits = new ArrayList<>();

        while (!night.work() && waits.size() < 9) {
            assertThat(night.task("q1").reason()).isEqualTo("ECONNRESET");
            waits.add(Duration.between(night.rig.now, night.task("q1").resumesAt())
                    .toMinutes());
            night.rig.now = night.task("q1").resumesAt();
        }

        assertThat(waits).containsExactly(1L, 5L, 15L);
        assertThat(night.rig.started.get(1).task()).contains("step 1");
        assertThat(night.task("q1").state()).isEqualTo(FAILED);
    }

    @Test
    void aReadOnlyWorkerHoldsWritesAndAShellsDeletedTemporaryFolderIsNotUsed() throws IOException {
        Path ofShell = Files.createDirectory(sandbox.root().resolve("shell-tmp"));
        String usual = sandbox.environment().get("TMPDIR").orElseThrow();
        sandbox.set("TMPDIR", ofShell);
        night.restart();
        night.add(Night.write("alpha"), "Write.");
        night.add(Night.read("alpha"), "Read.");
        Files.delete(ofShell);
        sandbox.set("TMPDIR", usual).set("AGENT_BRIDGE_READ_ONLY", 1);
        night.restart();

        assertThat(night.work()).isTrue();

        assertThat(night.stored()).extracting(TaskRecord::state).containsExactly(QUEUED, DONE);
        assertThat(night.task("q1").reason()).contains("AGENT_BRIDGE_READ_ONLY");
        assertThat(variablesOfRuns.get(0)).containsEntry("TMPDIR", usual);
    }

    @Test
    void aPlanIsPausedOnlyForItsLatestFault() throws IOException {
        agent = (brief, observer) -> Ending.error(Status.FAILED, "No route to the API.");
        addMany("alpha", 3);
        night.work();

        agent = (brief, observer) -> Ending.error(Status.AUTH_REQUIRED, "Log in.");
        night.pass(Duration.ofMinutes(1));
        night.work();

        assertThat(night.backlog.state(null).faults()).singleElement().returns("Log in.", PauseRecord::fault);
    }

    @Test
    void anOutageCostsATaskNoneOfItsOwnRetriesAndATimeoutGetsNone() throws IOException {
        agent = (brief, observer) -> Ending.error(Status.FAILED, "No route to the API.");
        addMany("alpha", 3);
        for (int tries = 0; tries < 12; tries++) {
            night.work();
            night.pass(Duration.ofMinutes(15));
        }
        agent = (brief, observer) -> {
            Night.step(observer, "a step");
            return Ending.error(Status.FAILED, "ECONNRESET");
        };
        night.work();
        assertThat(night.stored()).allMatch(task -> task.state() == QUEUED && task.retryAt() != null);

        agent = (brief, observer) -> Ending.error(Status.TIMED_OUT, "Its time is up.");
        addMany("beta", 1);
        night.work();
        assertThat(night.task("q4").state()).isEqualTo(FAILED);
    }

    private void addMany(String agentName, int count) throws IOException {
        night.add(new NewTasks(
                Night.read(agentName).build(), Collections.nCopies(count, "Go."), null, null, false, false));
    }

    private static Ending limit(Instant reset) {
        return Ending.error(Status.USAGE_LIMIT, "At the limit.").withLimitResetsAt(reset);
    }
}
