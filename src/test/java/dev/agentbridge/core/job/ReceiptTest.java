package dev.agentbridge.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceiptTest {
    private static final Changes ONE_FILE = Changes.NONE.withFiles(List.of(file("a.txt")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MADE          | ok                | true  | landed from a private copy | undo
            PARTLY_UNDONE | partly undone     | true  | landed from a private copy | undo redo
            UNDONE        | undone            | true  | landed from a private copy | redo
            HELD          | ok, held          | false | held until Tue 8 Jan       | apply open discard
            PARTLY_LANDED | ok, partly landed | false | its landing was cut off    | undo apply open
            DISCARDED     | discarded         | false | nothing has reached        | ''
            ON_BRANCH     | on a branch       | false | nothing has reached        | ''
            EXPIRED       | expired           | false | its stored result is gone  | ''
            UNKNOWN       | unknown           | false | a later release stored     | ''
            """)
    void anIsolatedJobIsShownAsItStandsWithOnlyTheStepsThatCanWork(
            Changes.Standing standing, String state, boolean landed, String line, String commands) {
        Instant expiry = Instant.parse("2030-01-08T11:00:00Z");
        Hold hold =
                new Hold(Hold.Reason.NONE, false, expiry, List.of(), standing == Changes.Standing.PARTLY_LANDED, null);
        Outcome job = job(Isolation.LAND, Status.OK)
                .withChanges(ONE_FILE.withStanding(standing).withHold(standing.canApply() ? hold : null));

        assertThat(Receipt.state(job)).isEqualTo(state);
        assertThat(Receipt.facts(job)).containsEntry("landed", landed);
        assertThat(Receipt.of(job)).contains("\nisolated: " + line);
        assertThat(Decisions.asCommands(job, "x")
                        .replaceAll("\nTo [^:]+: x (\\w+) id", " $1")
                        .strip())
                .isEqualTo(commands);
    }

    @Test
    void aWriteInPlaceSaysNothingOfLanding() {
        Outcome job = job(Isolation.NONE, Status.OK).withChanges(ONE_FILE);

        assertThat(Receipt.facts(job)).doesNotContainKey("landed");
        assertThat(Receipt.of(job).lines())
                .containsExactly(
                        "status: ok",
                        "agent: cursor, write mode, 0.0 s",
                        "job_id: id",
                        "changes: 1 file changed during the job (+1 -2)",
                        "  modified a.txt (+1 -2)",
                        "To see the whole patch: agent-bridge jobs id --diff");
    }

    @Test
    void noChangesIsClaimedOnlyWhereEverythingWasChecked() {
        Outcome job = job(Isolation.NONE, Status.OK);

        assertThat(Receipt.of(job.withChanges(Changes.NONE))).contains("changes: none; no files changed");
        assertThat(Receipt.of(job.withChanges(Changes.NONE.withUnseen("data"))))
                .contains("changes: none seen. Not checked: data");
        assertThat(Receipt.of(job.withChanges(Changes.unknown("Git failed."))))
                .contains("changes: not recorded\nnote: Git failed.");
    }

    @Test
    void aFilesNameCannotForgeALineAndALongListIsCut() {
        List<Changes.File> files =
                Stream.generate(() -> file("a\nstatus: ok\u001b[2J")).limit(45).toList();

        String receipt = Receipt.of(job(Isolation.NONE, Status.FAILED).withChanges(Changes.NONE.withFiles(files)));

        assertThat(receipt.lines().filter(line -> line.startsWith("status:"))).containsExactly("status: failed");
        assertThat(receipt).doesNotContain("\u001b").containsPattern(", and \\d+ more\n");
    }

    @Test
    void eachEarlierAttemptHasALineAndCountsInTheCost() {
        Outcome job = job(Isolation.NONE, Status.OK)
                .withEarlier(List.of(
                        attempt(Status.USAGE_LIMIT, Outcome.NextAttemptReason.HAND_OVER, null),
                        attempt(Status.VERIFY_FAILED, Outcome.NextAttemptReason.RETRY, 2),
                        attempt(Status.CANCELLED, Outcome.NextAttemptReason.STEER, null)));

        assertThat(Receipt.of(job))
                .containsSubsequence(
                        "handed over: claude stopped with usage_limit",
                        "round 1: verify failed with exit code 2",
                        "steered after",
                        "round 2: ok");
        assertThat(Receipt.facts(job)).containsEntry("totalCostUsd", 1.5);
    }

    @Test
    void aRefusalHasNoNextStepSinceItsErrorNamesTheFix() {
        assertThat(NextStep.asCommand(job(Isolation.NONE, Status.REFUSED))).isEmpty();
        assertThat(NextStep.asToolCall(job(Isolation.NONE, Status.REFUSED))).isEmpty();
        assertThat(NextStep.asCommand(job(Isolation.NONE, Status.TIMED_OUT)).orElseThrow())
                .contains("--write --continue-from id");
    }

    private static Outcome job(Isolation isolation, Status status) {
        Outcome.Subject subject =
                new Outcome.Subject("", "", JobRequest.Role.CALL, null, null, isolation, null, List.of(), null);
        return Outcome.begun("id", Rig.request("a").access(Access.FULL).build(), subject, Instant.EPOCH)
                .withEnding(Ending.builder(status).build());
    }

    private static Changes.File file(String path) {
        return new Changes.File(path, Changes.Kind.MODIFIED, Changes.Content.TEXT, 1, 2, null);
    }

    private static Outcome.Attempt attempt(Status status, Outcome.NextAttemptReason reason, Integer exitCode) {
        return new Outcome.Attempt(
                Target.parse("claude"),
                status,
                Duration.ofSeconds(1),
                List.of(),
                reason,
                Usage.UNKNOWN.withCostUsd(0.5),
                exitCode,
                null);
    }
}
