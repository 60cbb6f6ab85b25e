package dev.agentbridge.core.queue;

import static dev.agentbridge.testing.StandIn.quote;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.QueueUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The queue's worker as a real process. */
class OvernightIT {
    private static final String ITS_OWN_SESSION = "c0ffee00-0000-4000-8000-000000000002";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final QueueUser user = new QueueUser(sandbox);

    @BeforeEach
    void makeARepository() {
        sandbox.write("README", "old\n");
        sandbox.commitAll();
        sandbox.nameGitUser();
    }

    @AfterEach
    void endTheWorker() throws IOException {
        user.close();
    }

    @Test
    void aListBecomesBranchesAndTheReportBeginsWithTheQuestion() throws IOException {
        StandIn cursor = sandbox.cursor("""
                case $(cat "$CALL/stdin") in
                  *'Clamp it'*) echo clamped > page;;
                  *'page size'*) %s exit;;
                  *) echo new > "file-$N";;
                esac
                """.formatted(CursorStream.answers("Clamp or reject? " + "日本語".repeat(20))
                        .replace(CursorStream.SESSION, ITS_OWN_SESSION))
                + CursorStream.answers("Done."));
        Path list = sandbox.write(
                sandbox.home().resolve("TODO.md"),
                "# Tonight\r\n1. Add a file\r\n   with details\r\n2. [x] Old\r\n3. Limit the page size "
                        + "広い ".repeat(40));

        assertThat(user.run(
                        "add", "--write", "--unconfined", "--verify", "true", "--list", list.toString(), "--branches"))
                .isEqualTo("q1\nq2\n");
        user.awaitNoWorker();

        String report = user.run();
        assertThat(report)
                .startsWith("Needs you (1)\n  q2  Limit the page size")
                .containsSubsequence(
                        "> Clamp or reject?",
                        "queue reply q2",
                        "Ready for you",
                        "cursor, check passed, 1 file (+1 -0)",
                        "branch queue/add-a-file");
        assertThat(report.lines())
                .allMatch(line ->
                        line.length() + line.chars().filter(c -> c > 0x3000).count() <= 80);
        JsonNode first = user.report().at("/tasks/0");
        assertThat(first.fieldNames())
                .toIterable()
                .startsWith("id", "title", "state", "job_id", "reason", "resumes_at");
        assertThat(first.get("state").asText()).isEqualTo("done");

        user.run("reply", "q2", "-help: Clamp it");
        String branch = user.await("q2", TaskState.DONE).branch();

        assertThat(cursor.call(3).arguments()).containsSequence("--resume", ITS_OWN_SESSION);
        assertThat(sandbox.git("show", branch + ":page")).isEqualTo("clamped\n");
        assertThat(sandbox.git("status", "--porcelain")).isEmpty();
    }

    @Test
    void twoAddsAtOnceStartOneWorkerAndAStoppedQueueGoesOnWithItsWork() throws Exception {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor("[ -e half ] && echo rest >> half || echo half > half; : > \"$CALL/begun\"\n"
                + StandIn.waitFor(gate) + CursorStream.answers("Done."));
        List<Process> adds = Stream.of("One.", "Two.")
                .map(task -> sandbox.start(sandbox.jar("queue", "add", "--write", "--unconfined", task)))
                .toList();
        for (Process add : adds) {
            assertThat(add.waitFor()).isZero();
        }
        Stream.of(1, 2)
                .forEach(call -> Waits.untilExists(cursor.call(call).directory().resolve("begun")));
        assertThat(ProcessHandle.allProcesses().filter(this::isOurWorker)).hasSize(1);
        assertThat(sandbox.runJar("uninstall").stderr()).contains("queue stop");

        user.run("stop");

        assertThat(cursor.calls()).noneMatch(call -> Waits.isRunning(call.pid()));
        assertThat(sandbox.runJar("status").stdout()).contains("The queue is paused with 2 tasks", "queue start");
        Files.createFile(gate);
        user.run("start");
        user.awaitNoWorker();
        assertThat(Stream.of("q1", "q2").map(user::task))
                .allMatch(
                        task -> task.state() == TaskState.DONE && task.summary().added() == 2);
    }

    /** One task is killed once at each step, by the very program that runs then, and started again each time. */
    @Test
    void aKillAtAnyStepLosesNothingAndMakesOneBranchWithOneCommit() throws IOException {
        Path steps = Files.createDirectory(sandbox.root().resolve("steps"));
        String killOnce = "once() { mkdir " + quote(steps)
                + "/\"$1\" 2>/dev/null || return 0; kill -9 $(sed 's/.*\"pid\":\\([0-9]*\\).*/\\1/' "
                + quote(sandbox.state().resolve("queue/worker.json")) + "); exit 1; }\n";
        sandbox.write(sandbox.bin().resolve("git"), "#!/bin/sh\n" + killOnce + """
                        case "$PWD $*" in
                          */copies/*) [ -d %1$s/agent ] && once refill; once fill;;
                          *' commit-tree '*) once commit;;
                          *' update-ref '*) once before-branch; /usr/bin/git "$@"; once after-branch;;
                        esac
                        exec /usr/bin/git "$@"
                        """.formatted(quote(steps)))
                .toFile()
                .setExecutable(true);
        StandIn cursor = sandbox.cursor(
                killOnce + "once start; echo \"run $N\" >> work; once agent\n" + CursorStream.answers("Done."));
        String check = killOnce
                + "once check; git diff --quiet HEAD -- work && git ls-files --error-unmatch work && once recheck; true";
        Path script = sandbox.write(sandbox.home().resolve("check.sh"), check);

        user.run("add", "--write", "--unconfined", "--branch", "night", "--verify", "sh " + script, "Work.");
        int kills = 0;
        for (user.awaitNoWorker(); !user.task("q1").state().hasEnded(); user.awaitNoWorker()) {
            assertThat(++kills).isLessThan(12);
            user.run("start");
        }

        assertThat(steps.toFile().list())
                .containsExactlyInAnyOrder(
                        "fill",
                        "start",
                        "agent",
                        "refill",
                        "check",
                        "commit",
                        "recheck",
                        "before-branch",
                        "after-branch");
        assertThat(kills).isEqualTo(9);
        assertThat(user.task("q1").state()).as(user.run()).isEqualTo(TaskState.DONE);
        assertThat(cursor.calls()).hasSize(3);
        assertThat(sandbox.git("show", "night:work")).isEqualTo("run 2\nrun 3\n");
        assertThat(sandbox.git("rev-list", "--all", "--count")).isEqualTo("2\n");
        assertThat(sandbox.git("branch").lines()).hasSize(2);
        assertThat(sandbox.runJar("status").stdout()).doesNotContain("Held results");
    }

    private boolean isOurWorker(ProcessHandle process) {
        String line = process.info().commandLine().orElse("");
        return line.endsWith(" queue-worker") && line.contains(sandbox.home().toString());
    }
}
