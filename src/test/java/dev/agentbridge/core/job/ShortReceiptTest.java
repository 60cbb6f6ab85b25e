package dev.agentbridge.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.FailedWrite;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShortReceiptTest {
    private static final String PATCH = """
            diff --git a/a.js b/a.js
            index 1..2 100644
            --- a/a.js
            +++ b/a.js
            @@ -7,7 +7,7 @@
             1
             2
             3
            --- old
            +++ new
             4
             5
             6
            """;

    private static final String PASSING = IntStream.range(0, 90)
            .mapToObj(n -> "ok " + n + " - reports an error")
            .collect(Collectors.joining("\n"));

    @Test
    void aPassingCheckTakesOneLineAndASmallChangeIsStillShown() {
        Outcome job = write(1).withVerification(new Outcome.Verification("npm test", 0, PASSING));

        assertThat(Receipt.of(job)).endsWith("""
                verify: exit code 0 (npm test)
                changes: 1 file changed during the job (+1 -1)
                  modified f0 (+1 -1)
                @@ a.js:10
                --- old
                +++ new
                To see the check's output and the patch: agent-bridge jobs id --full""");
        assertThat(Receipt.whole(job, ReceiptReader.atTerminal())).contains("ok 0 -", "ok 89 -", PATCH.strip());
    }

    @Test
    void noMixOfFilesOutputSourcesAndProcessesPassesTwentyLines() {
        for (int count : List.of(1, 2, 5, 19, 500)) {
            for (int exitCode : List.of(0, 1)) {
                Outcome job = write(count).withVerification(new Outcome.Verification("t", exitCode, PASSING));
                job = job.withEnding(job.ending()
                        .withError(exitCode == 0 ? null : "The check failed.")
                        .withReopen(new ShellCommand("/repo", List.of(), List.of("a", "resume", "s")))
                        .withSources(Collections.nCopies(count, new Source("T", "u")))
                        .withEndedProcesses(Collections.nCopies(count, server("/repo"))));

                assertThat(Receipt.of(job, new ReceiptReader.Model(), 2).lines())
                        .hasSizeBetween(13, 18 - exitCode);
            }
        }
    }

    @Test
    void whatWarnsOfALossIsNeverLeftOut() {
        List<String> notes =
                IntStream.range(0, 25).mapToObj(n -> "Lost " + n + ".").toList();
        List<Changes.File> files = new ArrayList<>(files(30));
        Stream.of("x", "y", "z")
                .forEach(path ->
                        files.add(new Changes.File(path, Changes.Kind.DELETED, Changes.Content.TEXT, 0, 9, null)));
        Outcome job = write(1).withChanges(
                        Changes.NONE.withFiles(files).withOthers(files(2)).withNotes(notes));

        assertThat(Receipt.of(job))
                .contains(notes)
                .contains("  deleted x (+0 -9), and 32 more (2 deleted)", "changed by someone else")
                .endsWith("To see every file: agent-bridge jobs id --full");
        assertThat(Receipt.whole(job, ReceiptReader.atTerminal())).contains("modified f29", "deleted z");
    }

    @Test
    void aFailedCheckShowsItsFailureWhereverThatIsInTheOutput() {
        String failure = """
                not ok 3 - clamps
                  ---
                  duration_ms: 1.2
                  location: '/repo/test/clamp.test.js:12:1'
                  expected: 5
                  actual: 7
                """;
        Outcome.Verification check =
                new Outcome.Verification("npm test", 1, PASSING + "\n" + failure + PASSING + "\n# todo 0");

        assertThat(new CheckLines(check).lines(5))
                .containsExactly(
                        "verify: exit code 1 (npm test), 5 of 187 lines:",
                        "  not ok 3 - clamps",
                        "    location: '/repo/test/clamp.test.js:12:1'",
                        "    expected: 5",
                        "    actual: 7",
                        "  # todo 0");
    }

    @Test
    void outputThatNamesNoFailureIsShownFromItsEnd() {
        assertThat(new CheckLines(new Outcome.Verification("t", 1, "a\nb\n\nc")).lines(2))
                .endsWith("  b", "  c");
    }

    @Test
    void aCommandChangesFolderOnlyWhereTheReaderIsElsewhere() {
        Outcome job = write(1);
        job = job.withEnding(job.ending().withEndedProcesses(List.of(server("/repo"), server("/repo/my web"))));

        assertThat(Receipt.of(job)).contains("again: npm start\n", "again: cd '/repo/my web' && npm start\n");
        assertThat(Receipt.of(job, new ReceiptReader.Person("x", Path.of("/"))))
                .contains("again: cd /repo && npm start\n");
    }

    @Test
    void aReviewSaysHowItsFindingsReachAWriter() {
        Outcome review = job(JobRequest.Role.REVIEW);

        assertThat(NextStep.asCommand(review).orElseThrow()).contains("--write --continue-from id");
        assertThat(NextStep.asToolCall(review).orElseThrow()).contains("continue_from id and mode write");
        assertThat(NextStep.asCommand(write(1))).isEmpty();
    }

    @Test
    void aFailedCheckWithAProcessAndNotesFitsAndNamesWithheldVariablesIfItsOutputDoes() {
        Outcome job = FailedWrite.outcome();

        assertThat(Receipt.of(job, new ReceiptReader.Model(), 3))
                .hasLineCount(16)
                .contains("note: Two.", "start it again", "the variables withheld from the check")
                .doesNotContain("A_KEY");
        assertThat(Receipt.whole(job, ReceiptReader.atTerminal())).contains("A_KEY");
        assertThat(Receipt.of(
                        job.withVerification(new Outcome.Verification("t", 1, "DB_PASSWORD is unset\n" + PASSING))))
                .contains("A_KEY");
    }

    @Test
    void aListThatIsCutIsNamed() {
        Outcome job = job(JobRequest.Role.CALL);

        assertThat(Receipt.of(job.withEnding(job.ending().withDenied(Collections.nCopies(11, "Edit")))))
                .contains("To see every denied call: ");
    }

    private static EndedProcess server(String directory) {
        return new EndedProcess("npm start", new ShellCommand(directory, List.of(), List.of("npm", "start")));
    }

    private static Outcome write(int files) {
        return job(JobRequest.Role.CALL)
                .withChanges(Changes.NONE.withFiles(files(files)).withPatch(PATCH));
    }

    private static Outcome job(JobRequest.Role role) {
        Outcome.Subject subject = new Outcome.Subject("", "", role, null, null, Isolation.NONE, null, List.of(), null);
        JobRequest request =
                Rig.request("a").access(Access.FULL).directory(Path.of("/repo")).build();
        return Outcome.begun("id", request, subject, Instant.EPOCH)
                .withEnding(Ending.builder(Status.OK).sessionId("s").build());
    }

    private static List<Changes.File> files(int count) {
        return IntStream.range(0, count)
                .mapToObj(n -> new Changes.File("f" + n, Changes.Kind.MODIFIED, Changes.Content.TEXT, 1, 1, null))
                .toList();
    }
}
