package dev.agentbridge.core.queue;

import static dev.agentbridge.model.TaskState.DONE;
import static dev.agentbridge.model.TaskState.FAILED;
import static dev.agentbridge.model.TaskState.NEEDS_YOU;
import static dev.agentbridge.model.TaskState.QUEUED;
import static dev.agentbridge.model.TaskState.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.NextStep;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What becomes of a queued write: held, on a branch, built on, replied to, kept and removed. Tasks run one at a time. */
class TaskResultsTest {
    private static final String FIRST = "sed -i s/two/2/ README; echo a > a; echo gone > gone";
    private static final String SECOND = "sed -i s/2/2!/ README; echo b >> a; rm gone; echo b > b";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private record Run(String script, Ending ending) {}

    private final Deque<Run> runs = new ConcurrentLinkedDeque<>();
    private Night night;

    @BeforeEach
    void begin() {
        night = new Night(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            Run run = runs.remove();
            String session = brief.sessionId() != null
                    ? brief.sessionId()
                    : UUID.randomUUID().toString();
            observer.on(new AgentEvent.Started(session, null));
            assertThat(sandbox.run(
                                    sandbox.command(List.of("sh", "-ec", run.script()))
                                            .directory(directory.toFile()),
                                    "")
                            .stderr())
                    .isEmpty();
            return run.ending().withSessionId(session);
        });
    }

    @AfterEach
    void end() {
        night.close();
    }

    @Test
    void workThatALimitCutsOffGoesOnWithTheNextPlanAndLeavesOneResult() throws Exception {
        next("echo half > a", limit());
        next("true", limit());
        next("echo rest >> a", Rig.ok());
        night.add(new NewTasks(Night.write("auto").build(), List.of("Write both halves."), null, null, false, true));

        night.work();

        assertThat(night.rig.startedTargets()).containsExactly("alpha", "beta", "gamma");
        assertThat(night.rig.started.get(2).task()).contains("Write both halves.", "+half", "alpha ended");
        assertThat(night.rig.bridge.heldResults().waiting())
                .extracting(Outcome::jobId)
                .containsExactly(night.task("q1").jobId());
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
        apply("q1");
        assertThat(file("a")).hasContent("half\nrest");
    }

    @Test
    void aWriteThatChangesNothingAsksTheUserEvenIfItsCheckFailsAndAReplyGoesOnInItsSession() throws Exception {
        next("true", Rig.ok().withAnswer("Clamp or reject?"));
        night.add(unconfined(Night.write("auto").verify("test -e a"), null, null));
        add("q1", null, "true");
        assertThat(night.work()).isTrue();
        assertThat(night.task("q1"))
                .returns(NEEDS_YOU, TaskRecord::state)
                .returns("Clamp or reject?", TaskRecord::reason);
        assertThat(night.task("q2").state()).isEqualTo(QUEUED);
        String session = night.rig
                .bridge
                .job(night.task("q1").jobId())
                .current()
                .ending()
                .sessionId();

        runs.addFirst(new Run("echo clamped > a", Rig.ok()));
        night.backlog.reply("q1", "Clamp.");
        night.work();

        assertThat(night.rig.started.get(1)).returns(session, Brief::sessionId);
        assertThat(night.rig.started.get(1).task()).contains("## Your task now\n\nClamp.");
        assertThat(night.task("q1").summary().checkPassed()).isTrue();
        assertThat(night.task("q2").state())
                .as("it added nothing to the first task's result")
                .isEqualTo(NEEDS_YOU);
    }

    @Test
    void aReplyGoesToAnotherPlanWithTheQuestionIfItsOwnIsAtALimit() throws Exception {
        next("true", Rig.ok().withAnswer("Clamp or reject?"));
        night.add(Night.write("auto"), "Limit the page size.");
        night.work();

        next("true", limit());
        next("echo clamped > a", Rig.ok());
        night.backlog.reply("q1", "Clamp.");
        night.work();

        assertThat(night.rig.startedTargets()).containsExactly("alpha", "alpha", "beta");
        assertThat(night.rig.started.get(1).task()).doesNotContain("Limit the page size.");
        assertThat(night.rig.started.get(2).task())
                .contains("Limit the page size.", "Clamp or reject?")
                .contains("## Your task now\n\nClamp.");
        assertThat(night.rig.started).allMatch(Brief::confined);
    }

    @Test
    void aTaskAndTheOneAfterItLandInTurnThoughTheyChangeTheSameLines() throws Exception {
        add(null, null, FIRST);
        add("q1", null, SECOND);
        night.work();

        apply("q1");
        apply("q2");

        assertBothAreInTheWorkspace();
    }

    @Test
    void theLaterTaskLandsBothByItselfAlsoAfterTheEarlierWasUndone() throws Exception {
        add(null, null, FIRST);
        add("q1", null, SECOND);
        night.work();
        apply("q1");
        night.rig.bridge.undo(UndoRequest.of(night.task("q1").jobId()), new Cancellation());

        apply("q2");

        assertBothAreInTheWorkspace();
    }

    @Test
    void aLaterTaskThatALimitCutOffStillLandsAfterTheEarlier() throws Exception {
        add(null, null, FIRST);
        next("rm gone; echo b >> a", limit());
        add("q1", null, "sed -i s/2/2!/ README; echo b > b");
        night.work();

        apply("q1");
        apply("q2");

        assertBothAreInTheWorkspace();
    }

    @Test
    void takingTheLaterTasksEditBackInItsOpenFolderLeavesTheEarlierOnes() throws Exception {
        add(null, null, FIRST);
        add("q1", null, SECOND);
        night.work();
        apply("q1");

        Path folder = night.rig
                .bridge
                .heldResults()
                .open(jobOf("q2"), new Cancellation())
                .path();
        Files.writeString(folder.resolve("README"), "one\n2\nthree\n");
        apply("q2");

        assertThat(file("README")).hasContent("one\n2\nthree");
        assertThat(file("a")).hasContent("a\nb");
    }

    @Test
    void branchesOfTasksThatFollowEachOtherAreStackedWithOneCommitEach() throws Exception {
        add(null, "first", FIRST);
        add("q1", "second", SECOND);

        night.work();

        assertThat(sandbox.git("rev-parse", "second^")).isEqualTo(sandbox.git("rev-parse", "first"));
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
        sandbox.git("merge", "-q", "--ff-only", "second");
        assertBothAreInTheWorkspace();
    }

    @Test
    void aHeldResultStaysHeldWhenTheTasksAfterItGoToBranches() throws Exception {
        add(null, null, FIRST);
        add("q1", "second", SECOND);
        add("q1", "third", "cp a c");

        night.work();

        assertThat(sandbox.git("show", "second:a", "third:a", "third:c")).isEqualTo("a\nb\na\na\n");
        apply("q1");
        assertThat(file("a")).hasContent("a");
    }

    @Test
    void aTaskIsSkippedWhileTheOneBeforeItHasFailedOrLostItsResult() throws Exception {
        next("echo half > a", Ending.error(Status.TIMED_OUT, "Its time is up."));
        night.add(Night.write("alpha"), "First.");
        add("q1", null, "cp a b");
        night.add(new NewTasks(Night.read("alpha").build(), List.of("Third."), "q2", null, false, false));
        assertThat(night.work()).isTrue();
        assertThat(states()).containsExactly(FAILED, SKIPPED, SKIPPED);
        assertThatThrownBy(() -> night.backlog.retry(List.of("q2"))).hasMessageContaining("q1, which failed");

        runs.addFirst(new Run("echo rest >> a", Rig.ok()));
        night.backlog.retry(List.of());
        assertThat(states()).containsOnly(QUEUED);
        next("true", Rig.ok());
        night.work();

        assertThat(states()).containsOnly(DONE);
        assertThat(night.rig.started.get(3).task()).contains("+rest").endsWith("Third.");
        add("q2", null, "false");
        night.rig.bridge.heldResults().discard(jobOf("q2"));
        assertThat(night.task("q4").reason()).isEqualTo("It comes after q2, whose result was discarded.");
    }

    @Test
    void aBranchThatCantBeMadeLeavesTheResultHeldAndARetryRunsNoAgent() throws Exception {
        add(null, "fix", FIRST);
        sandbox.git("branch", "fix");
        night.work();
        assertThat(night.task("q1").state()).isEqualTo(NEEDS_YOU);
        assertThat(night.task("q1").reason()).contains("fix already exists");

        sandbox.git("branch", "-D", "fix");
        night.backlog.retry(List.of("q1"));
        night.work();

        assertThat(night.task("q1").state()).isEqualTo(DONE);
        assertThat(night.rig.started).hasSize(1);
        assertThat(sandbox.git("show", "fix:a")).isEqualTo("a\n");
    }

    @Test
    void aResultIsKeptWhileItsTaskIsInTheQueueAndForAWeekAfterwards() throws Exception {
        add(null, null, FIRST);
        add(null, null, "echo landed > landed");
        night.work();
        apply("q2");
        Outcome held = jobOf("q1");
        assertThat(held.hold().orElseThrow().expiresAt()).isNull();

        night.pass(Duration.ofDays(30));
        night.rig.bridge.tidy();
        night.restart();

        assertThat(night.stored()).extracting(TaskRecord::id).containsExactly("q1");
        assertThat(night.backlog.remove(List.of())).isEmpty();
        add("q1", null, SECOND);
        night.backlog.remove(List.of("q1"));
        assertThat(sandbox.state().resolve("queue/requests/q1.json")).doesNotExist();
        night.work();
        apply("q3");
        assertBothAreInTheWorkspace();
        add(null, null, "echo last > last");
        night.work();
        String last = night.task("q4").jobId();
        night.backlog.remove(List.of("q4"));
        assertThat(night.rig.bridge.job(last).current().hold().orElseThrow().expiresAt())
                .isNotNull();
    }

    @Test
    void whatCouldNeverWorkIsRefusedAndAddsNothing() throws Exception {
        sandbox.git("branch", "taken");
        add(null, "promised", "true");
        night.add(new NewTasks(Night.read("auto").build(), List.of("Read."), "q1", null, false, false));
        Path elsewhere = Files.createDirectory(file("sub"));

        assertThatThrownBy(() -> add("q9", null, "")).hasMessageContaining("There is no task \"q9\"");
        assertThatThrownBy(() -> add("q2", null, "")).hasMessageContaining("Use --after q1");
        assertThatThrownBy(() -> add(null, "taken", "")).hasMessageContaining("taken already exists");
        assertThatThrownBy(() -> add(null, "promised/more", "")).hasMessageContaining("Task q1 is to make");
        assertThatThrownBy(() -> add(null, "a..b", "")).hasMessageContaining("not a valid name");
        assertThatThrownBy(() -> night.add(unconfined(Night.write("auto").directory(elsewhere), "q1", null)))
                .hasMessageContaining("must run there too");
        assertThatThrownBy(() -> night.add(list(List.of("Fine.", " ")))).hasMessageContaining("empty");
        assertThatThrownBy(() -> night.add(list(Collections.nCopies(999, "Go."))))
                .hasMessageContaining("at most 1,000");
        sandbox.set("AGENT_BRIDGE_DEPTH", 1);
        night.restart();
        assertThatThrownBy(() -> add(null, null, "")).hasMessageContaining("second hop");
        assertThatThrownBy(() -> night.backlog.reply("q1", "Go.")).hasMessageContaining("second hop");
        assertThatThrownBy(() -> night.backlog.remove(List.of("q1"))).hasMessageContaining("second hop");
        assertThatThrownBy(() -> night.backlog.ensureWorker()).hasMessageContaining("second hop");

        assertThat(night.stored()).hasSize(2);
    }

    @Test
    void eachTaskOfAListGetsABranchOfItsOwnName() throws IOException {
        sandbox.git("branch", "queue/fix-the-login");

        night.add(list(List.of(
                "Fix the login",
                "Fix the `login`!",
                "Übersetze 日本語",
                "???",
                "Don't stop at one, two, three, four, five, six or seven")));

        assertThat(night.stored())
                .extracting(TaskRecord::branch)
                .containsExactly(
                        "queue/fix-the-login-2",
                        "queue/fix-the-login-3",
                        "queue/übersetze-日本語",
                        "queue/task",
                        "queue/dont-stop-at-one-two-three-four-five-six");
    }

    @Test
    void workThatNoLongerMergesFailsTheTaskUntilAnAgentMakesItAgain() throws Exception {
        collideWithTheFirstTask();
        night.add(unconfined(Night.write("auto").verify("true"), "q1", "second"));
        next("echo b > b", Rig.ok());
        night.work();
        assertThat(night.task("q2").summary().checkPassed())
                .as("the check saw only a part")
                .isNull();
        next("true", Rig.ok());
        night.backlog.retry(List.of("q2"));
        night.work();

        assertThat(night.task("q2").state()).isEqualTo(FAILED);
        assertThat(night.task("q2").reason()).contains("README");
        assertThat(sandbox.git("branch")).doesNotContain("second");

        next("sed -i s/mine/mine2/ README", Rig.ok());
        night.backlog.retry(List.of("q2"));
        night.work();

        assertThat(night.rig.started.get(3).task()).contains("except in README", "+2");
        assertThat(sandbox.git("show", "second:README", "second:b")).isEqualTo("one\nmine2\nthree\nb\n");
    }

    @Test
    void aResultThatCollidedStaysHeldWhenTheTaskAfterItLands() throws Exception {
        collideWithTheFirstTask();
        add("q1", null, "echo four >> README");
        night.work();

        apply("q2");

        assertThat(night.entry("q1").fate()).isEqualTo(Changes.Standing.HELD);
    }

    @Test
    void aTaskThatTakesBackTheEditOfTheOneBeforeLeavesWhatHadLandedBelowThat() throws Exception {
        add(null, null, FIRST);
        add("q1", null, "echo debug >> README; echo c > c");
        night.work();
        apply("q1");
        add("q2", null, "sed -i /debug/d README; echo d > d");
        night.work();

        apply("q3");

        assertThat(file("README")).hasContent("one\n2\nthree");
        assertThat(sandbox.git("status", "--porcelain")).contains(" a\n", " c\n", " d\n");
    }

    @Test
    void aRetryThatIsStoppedInMidWorkGoesOnWithAnAgent() throws Exception {
        next("echo bad > x", Rig.ok());
        next("echo good > x; echo half > y", Ending.error(Status.INTERRUPTED, "Stopped."));
        next("echo rest >> y", Rig.ok());
        night.add(unconfined(Night.write("auto").verify("grep -q good x").retries(2), null, "night"));

        night.work();

        assertThat(sandbox.git("show", "night:y")).isEqualTo("half\nrest\n");
    }

    @Test
    void aCheckThatFailsWhenItRunsAgainStillGoesBackToTheAgent() throws Exception {
        Path begun = sandbox.root().resolve("begun");
        String check = "if mkdir '" + begun + "'; then sleep 600; fi; grep -q good x";
        next("echo bad > x", Rig.ok());
        next("echo good > x", Rig.ok());
        night.add(unconfined(Night.write("auto").verify(check).retries(1), null, null));
        night.workUntil(job -> Files.exists(begun));
        night.restart();

        night.work();

        assertThat(night.task("q1").state()).as(night.task("q1").reason()).isEqualTo(DONE);
        assertThat(night.rig.started)
                .singleElement()
                .extracting(Brief::task)
                .asString()
                .contains("The check of your work failed");
    }

    /** Tasks set, restore and delete a few files, and at any moment some earlier task may be landed. */
    @ParameterizedTest
    @MethodSource("chainSeeds")
    void theLastTaskOfAnyChainLeavesTheFilesAsItsAgentDid(int seed) throws Exception {
        Random random = new Random(seed * 7919L);
        Map<String, String> expected = new TreeMap<>(Map.of("README", "one\ntwo\nthree\n"));
        Map<String, List<String>> history = new HashMap<>();
        int landed = 0;
        int last = 5;
        List<String> story = new ArrayList<>();
        for (int task = 1; task <= last; task++) {
            StringBuilder script = new StringBuilder("echo x > own" + task);
            for (String name : List.of("README", "a", "dir/b")) {
                List<String> versions = history.computeIfAbsent(name, first -> new ArrayList<>());
                versions.add(expected.getOrDefault(name, ""));
                String content = switch (random.nextInt(4)) {
                    case 0 -> "task " + task + "\n";
                    case 1 -> versions.get(random.nextInt(versions.size()));
                    default -> expected.getOrDefault(name, "");
                };
                expected.put(name, content);
                script.append(
                        content.isEmpty() ? "; rm -f " + name : "; mkdir -p dir; printf '" + content + "' > " + name);
            }
            add(task == 1 ? null : "q" + (task - 1), null, script.toString());
            story.add(script.toString());
            night.work();
            while (landed < task && task < last && random.nextInt(3) == 0) {
                landed += 1 + random.nextInt(task - landed);
                story.add("apply q" + landed);
                apply("q" + landed);
            }
        }
        if (landed < last - 1 && random.nextBoolean()) {
            landed += 1 + random.nextInt(last - 1 - landed);
            story.add("apply q" + landed);
            apply("q" + landed);
        }

        apply("q" + last);

        for (Map.Entry<String, String> file : expected.entrySet()) {
            Path path = file(file.getKey());
            assertThat(Files.exists(path) ? Files.readString(path) : "")
                    .as("%s after %s", file.getKey(), story)
                    .isEqualTo(file.getValue());
        }
        assertThat(IntStream.rangeClosed(1, last)).allMatch(task -> Files.exists(file("own" + task)));
    }

    static IntStream chainSeeds() {
        // The extra seed once lost a file.
        return IntStream.concat(IntStream.rangeClosed(1, Integer.getInteger("chains", 6)), IntStream.of(85));
    }

    private void collideWithTheFirstTask() throws IOException {
        add(null, null, FIRST);
        night.work();
        sandbox.write("README", "one\nmine\nthree\n");
        sandbox.git("commit", "-qam", "Mine");
    }

    @Test
    void theLastOfThreeLandsAfterTheFirstThoughAllChangeOneLine() throws Exception {
        add(null, null, FIRST);
        add("q1", null, "sed -i s/2/2-/ README; rm gone");
        add("q2", null, "sed -i s/2-/2!/ README; echo b >> a; echo b > b");
        night.work();

        apply("q1");
        apply("q3");

        assertBothAreInTheWorkspace();
    }

    @Test
    void aBranchIsStackedOnTheNearestOneOfItsChain() throws Exception {
        add(null, "first", FIRST);
        add("q1", null, "sed -i s/2/2-/ README; rm gone");
        add("q2", "third", "sed -i s/2-/2!/ README; echo b >> a; echo b > b");

        night.work();

        assertThat(sandbox.git("rev-parse", "third^")).isEqualTo(sandbox.git("rev-parse", "first"));
        sandbox.git("merge", "-q", "--ff-only", "third");
        assertBothAreInTheWorkspace();
    }

    @Test
    void whatAHeldResultMergesByIsKeptAsLongAsThatIs() throws Exception {
        add(null, null, FIRST);
        add("q1", null, "echo other > other");
        add("q1", null, SECOND);
        night.work();
        apply("q2");

        night.pass(Duration.ofDays(30));
        night.rig.bridge.tidy();
        night.restart();

        assertThat(night.backlog.remove(List.of())).isEmpty();
        apply("q3");
        assertBothAreInTheWorkspace();
    }

    @Test
    void aCheckThatAShutdownKilledRunsAgainWithoutTheAgent() throws Exception {
        Path marker = sandbox.root().resolve("killed");
        next("echo a >> a", Rig.ok().withAnswer("All done."));
        night.add(unconfined(Night.write("auto").verify("if mkdir '" + marker + "'; then exit 143; fi"), null, null));
        night.work();

        night.pass(Duration.ofMinutes(1));
        night.work();

        assertThat(night.rig.started).hasSize(1);
        assertThat(night.task("q1").state()).isEqualTo(DONE);
        assertThat(night.task("q1").summary().checkPassed()).isTrue();
        assertThat(jobOf("q1").ending().answer()).isEqualTo("All done.");
        apply("q1");
        assertThat(file("a")).hasContent("a");
    }

    @Test
    void aTaskWaitsForTheGitBranchThatItWasAddedOn() throws Exception {
        add(null, null, FIRST);
        add("q1", null, SECOND);
        sandbox.git("checkout", "-qb", "experiment");

        assertThat(night.work()).isFalse();

        assertThat(night.rig.started).isEmpty();
        assertThat(night.task("q1").reason()).contains("experiment");
        night.backlog.retry(List.of("q1"));
        night.work();
        assertThat(states()).containsOnly(DONE);
    }

    @Test
    void aJobOfTheQueueGoesByItsTasksIdIsNotTheLastAndIsNotContinuedByHand() throws Exception {
        next("true", Rig.ok());
        Outcome mine = night.rig
                .bridge
                .submit(JobRequest.builder("test", "beta", "Mine.").build(), Observer.NONE)
                .await(Waits.PATIENCE);
        next("echo half > a", limit());
        night.add(Night.write("alpha"), "Go.");
        night.work();
        String cutOff = night.task("q1").jobId();
        JobRequest byHand =
                Night.write("beta").task("Carry on.").continueFrom(cutOff).build();

        assertThat(night.rig.bridge.job("last").id()).isEqualTo(mine.jobId());
        assertThat(night.rig.bridge.job("q1").id()).isEqualTo(cutOff);
        assertThat(NextStep.asCommand(jobOf("q1"))).contains("To see how its task goes on: agent-bridge queue");
        assertThat(night.rig
                        .bridge
                        .submit(byHand, Observer.NONE)
                        .await(Waits.PATIENCE)
                        .ending()
                        .error())
                .contains("queue remove q1");
    }

    @Test
    void aReplyToFinishedWorkNeedsANewChangeAndItsAgentIsToldOfADiscard() throws Exception {
        add(null, null, FIRST);
        night.work();
        next("true", Rig.ok().withAnswer("Which name?"));
        night.backlog.reply("q1", "Rename it.");
        night.work();
        assertThat(night.task("q1")).returns(NEEDS_YOU, TaskRecord::state).returns("Which name?", TaskRecord::reason);

        night.rig.bridge.heldResults().discard(jobOf("q1"));
        next("echo anew > a", Rig.ok());
        night.backlog.reply("q1", "Start again.");
        add("q1", null, "echo b > b");
        night.work();

        assertThat(night.rig.started.get(2).task()).contains("discarded");
        assertThatThrownBy(() -> night.backlog.reply("q1", "More.")).hasMessageContaining("Reply to q2 instead");
    }

    private void assertBothAreInTheWorkspace() {
        assertThat(file("README")).hasContent("one\n2!\nthree");
        assertThat(file("a")).hasContent("a\nb");
        assertThat(file("b")).hasContent("b");
        assertThat(file("gone")).doesNotExist();
    }

    private void add(String after, String branch, String script) throws IOException {
        night.add(unconfined(Night.write("auto"), after, branch));
        next(script, Rig.ok());
    }

    private static NewTasks unconfined(JobRequestBuilder options, String after, String branch) {
        return new NewTasks(options.build(), List.of("Go."), after, branch, false, true);
    }

    private static NewTasks list(List<String> tasks) {
        return new NewTasks(Night.write("auto").build(), tasks, null, null, true, false);
    }

    private void next(String script, Ending ending) {
        runs.add(new Run(script, ending));
    }

    private static Ending limit() {
        return Ending.error(Status.USAGE_LIMIT, "At the limit.");
    }

    private void apply(String task) throws IOException, InterruptedException {
        Ending applied = night.rig.apply(night.task(task).jobId(), ApplyRequest.WHOLE);
        assertThat(applied.status()).as(applied.error()).isEqualTo(Status.OK);
    }

    private Outcome jobOf(String task) throws IOException {
        return night.rig.bridge.job(night.task(task).jobId()).current();
    }

    private List<TaskState> states() throws IOException {
        return night.backlog.state(null).tasks().stream()
                .map(entry -> entry.task().state())
                .toList();
    }

    private Path file(String name) {
        return sandbox.workspace().resolve(name);
    }
}
