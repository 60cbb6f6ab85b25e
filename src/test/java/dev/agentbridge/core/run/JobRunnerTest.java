package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.text.LocalTimes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRunnerTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** How each target ends. The others answer. */
    private final Map<String, Status> endings = new ConcurrentHashMap<>();

    private Rig rig;

    @BeforeEach
    void assemble() {
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.write(
                sandbox.state().resolve("config.json"),
                "{\"fallback\": [\"cursor:b\", \"cursor:a\", \"claude\", \"cursor:c\"]}");
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.access().mayWrite()) {
                sandbox.write(directory.resolve(brief.target() + ".txt"), "work\n");
            }
            rig.letPass(Duration.ofMinutes(1));
            Status status = endings.getOrDefault(brief.target().toString(), Status.OK);
            return status == Status.OK ? Rig.ok() : Ending.error(status, "no");
        });
    }

    @Test
    void goesDownTheListOnceAndPastASuccessorThatIsLoggedOut() throws InterruptedException {
        endings.putAll(
                Map.of("cursor:a", Status.USAGE_LIMIT, "cursor:b", Status.USAGE_LIMIT, "claude", Status.AUTH_REQUIRED));

        Outcome outcome = rig.submit(Rig.request("task").model("a")).await();

        assertThat(rig.startedTargets()).containsExactly("cursor:a", "cursor:b", "claude", "cursor:c");
        assertThat(rig.started.get(1).task())
                .as("nothing was begun, so there is nothing to tell")
                .isEqualTo("task");
        assertThat(rig.started.get(3).timeout())
                .as("one deadline")
                .isEqualTo(JobRequest.DEFAULT_TIMEOUT.minusMinutes(3));
        assertThat(outcome.status()).isEqualTo(Status.OK);
        assertThat(sandbox.logRows())
                .extracting(row -> row.get("status").asText())
                .containsExactly("usage_limit", "usage_limit", "auth_required", "ok");
    }

    @ParameterizedTest
    @CsvSource({"FAILED, 600", "AUTH_REQUIRED, 600", "TIMED_OUT, 600", "USAGE_LIMIT, 60"})
    void handsOverOnlyAtALimitAndWithTimeLeft(Status status, int seconds) throws InterruptedException {
        endings.put("cursor:a", status);

        Outcome outcome = rig.submit(Rig.request("task").model("a").timeout(Duration.ofSeconds(seconds)))
                .await();

        assertThat(outcome.status()).isEqualTo(status);
        assertThat(rig.startedTargets()).containsExactly("cursor:a");
    }

    @Test
    void allAttemptsMakeOneDiffAndOnlyTheLastIsChecked() throws InterruptedException {
        endings.put("cursor:a", Status.USAGE_LIMIT);

        Outcome outcome = rig.submit(
                        Rig.request("task").model("a").access(Access.FULL).verify("echo ran >> ../checks; ls; exit 3"))
                .await();

        assertThat(rig.started.get(1).task()).contains("taking over", "+++ b/cursor:a.txt");
        assertThat(outcome.changedPaths()).containsExactly("cursor:a.txt", "cursor:b.txt");
        assertThat(outcome.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(outcome.verification().outputTail()).contains("cursor:b.txt");
        assertThat(sandbox.root().resolve("checks")).hasContent("ran");
    }

    @Test
    void aFailedRunIsNotChecked() throws InterruptedException {
        endings.put("cursor", Status.FAILED);

        Outcome outcome = rig.submit(Rig.request("task").access(Access.FULL).verify("true"))
                .await();

        assertThat(outcome.verification()).isNull();
        assertThat(outcome.changedPaths()).containsExactly("cursor.txt");
    }

    @Test
    void aKnownLimitStartsNothingForAQuarterOfAnHour() throws InterruptedException {
        List.of("cursor:a", "cursor:b", "claude", "cursor:c")
                .forEach(target -> endings.put(target, Status.USAGE_LIMIT));
        rig.submit(Rig.request("first").model("a")).await();
        endings.clear();

        rig.now = rig.now.plus(Duration.ofMinutes(14));
        Outcome early = rig.submit(Rig.request("early").model("a")).await();
        rig.now = rig.now.plus(Duration.ofMinutes(2));
        Outcome late = rig.submit(Rig.request("late").model("a")).await();

        assertThat(early.ending().error())
                .contains("not started", "from " + LocalTimes.withDay(Instant.parse("2030-01-01T00:15:00Z")));
        assertThat(early.ending().notes()).hasSize(3).allMatch(note -> note.contains("at its usage limit too"));
        assertThat(rig.startedTasks()).doesNotContain("early");
        assertThat(late.status()).isEqualTo(Status.OK);
    }
}
