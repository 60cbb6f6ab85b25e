package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.Visits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release stored must open whole in every later one. Add samples here; never edit those of a release. */
class StoredFormatTest {
    private static final String ID = "mjl9x2k1-7f3k9q";
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");

    @TempDir
    Path state;

    @Test
    void opensAJobOfFormat1() throws IOException {
        store("jobs/" + ID + "/answer.txt", "done");
        store("jobs/" + ID + "/job.json", """
                {"format":1,"tool":"ask_cursor","taskChars":5,"files":["a.txt"],"activity":"finished","steps":["Edit a.txt"],
                 "logMark":{"file":"/log.jsonl","offset":7},
                 "outcome":{"jobId":"mjl9x2k1-7f3k9q","agent":"claude","model":"sonnet","access":"FULL","directory":"/repo",
                  "createdAt":"2026-12-25T12:00:00Z","duration":"PT3S","structured":true,
                  "ending":{"status":"VERIFY_FAILED","answer":"","error":"it broke","sessionId":"s","model":"Sonnet",
                   "usage":{"inputTokens":1,"outputTokens":2,"cacheReadTokens":3,"cacheWriteTokens":4,"costUsd":0.5,"contextUsed":6,"contextSize":7},
                   "sessionCostUsd":0.75,"exitCode":0,"denied":["rm"],"sources":[{"title":"T","url":"u"}],"notes":["n"],
                   "limitResetsAt":"2026-12-25T12:00:00Z","caps":[{"window":"five_hour","share":0.5,"resetsAt":"2026-12-25T12:00:00Z"}]},
                  "changes":{"coverage":"DIFF_AND_UNDO","patch":"p","notes":["c"],"files":[{"path":"a.txt","kind":"ADDED","added":1,"removed":2,"binary":true}]},
                  "verification":{"command":"make","exitCode":2,"outputTail":"tail"},
                  "handedOverFrom":[{"target":{"agent":"cursor","model":"big"},"status":"USAGE_LIMIT","duration":"PT1S","filesChanged":["a.txt"]}]}}
                """);
        Ending ending = new Ending(
                Status.VERIFY_FAILED,
                "done",
                "it broke",
                "s",
                "Sonnet",
                new Usage(1L, 2L, 3L, 4L, 0.5, 6L, 7L),
                0.75,
                0,
                List.of("rm"),
                List.of(new Source("T", "u")),
                List.of("n"),
                NOON,
                List.of(new CapUse("five_hour", 0.5, NOON)),
                false,
                List.of(),
                List.of(),
                null,
                null,
                Footprint.UNKNOWN,
                Visits.NONE,
                null);
        Outcome outcome = new Outcome(
                ID,
                "claude",
                null,
                "sonnet",
                Access.FULL,
                Path.of("/repo"),
                NOON,
                Duration.ofSeconds(3),
                ending,
                new Changes(
                        true,
                        List.of(new Changes.File("a.txt", Changes.Kind.ADDED, Changes.Content.BINARY, 1, 2, null)),
                        List.of(),
                        "p",
                        "ignored paths and nested repositories",
                        List.of("c"),
                        Changes.Standing.MADE,
                        null,
                        List.of()),
                new Outcome.Verification("make", 2, "tail"),
                List.of(new Outcome.Attempt(
                        new Target("cursor", "big"),
                        Status.USAGE_LIMIT,
                        Duration.ofSeconds(1),
                        List.of("a.txt"),
                        Outcome.NextAttemptReason.HAND_OVER,
                        Usage.UNKNOWN,
                        null,
                        null)),
                true,
                false,
                false,
                new Outcome.Subject("", "", JobRequest.Role.CALL, "make", null, Isolation.NONE, null, List.of(), null),
                null);

        JobState job = new JobState(
                "ask_cursor",
                5,
                List.of("a.txt"),
                outcome,
                "finished",
                List.of("Edit a.txt"),
                new CallLog.Mark(Path.of("/log.jsonl"), 7));
        assertThat(new JobStore(state).find(ID)).contains(job);
        try (ClaimedJob claimed = new JobStore(state).claim(ID).orElseThrow()) {
            claimed.save(job);
        }
        assertThat(new JobStore(state).find(ID))
                .as("saved again in the present format")
                .contains(job);
    }

    @Test
    void aJobThatMovedHeadUnderRelease010HasAnUndoNow() throws IOException {
        String why = "The run switched branch from main to fix, so there is no undo: take it back with git.";
        store(
                "run.json",
                "{\"format\":1,\"root\":\"file:///repo/\",\"stage\":\"FINISHED\",\"no_undo\":\"" + why + "\"}");
        ChangesRecord changes =
                new ChangesRecord(ChangesRecord.Recorded.DIFF_ONLY, List.of(), null, List.of(why), null, null, null);

        assertThat(RecordFiles.read(state.resolve("run.json"), WriteRecord.class)
                        .orElseThrow()
                        .noUndo())
                .isNull();
        assertThat(changes.read(Isolation.NONE, Status.OK).recorded()).isTrue();
        assertThat(changes.read(Isolation.NONE, Status.OK).notes())
                .containsExactly("The run switched branch from main to fix.");
    }

    @Test
    void opensASessionOfFormat1() throws IOException {
        store("sessions/043a718774c572bd8a25adbeb1bfcd5c.json", """
                {"format":1,"requestedModel":"big","aLaterField":1,"session":{"id":"s","agent":"cursor","directory":"/repo","model":"Big",
                 "createdAt":"2026-12-25T12:00:00Z","lastUsedAt":"2026-12-25T12:00:01Z","turns":2,"costUsd":0.5}}
                """);

        assertThat(new SessionStore(state).find("s"))
                .contains(new Session(
                        "s",
                        Account.usual("cursor"),
                        Path.of("/repo"),
                        "Big",
                        "big",
                        NOON,
                        NOON.plusSeconds(1),
                        2,
                        0.5,
                        null,
                        List.of(),
                        Session.Place.UNKNOWN));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"format\":1,\"outc",
                "{}",
                "null",
                "[]",
                "{\"format\":1,\"tool\":\"ask_cursor\"}",
                "{\"format\":1,\"limit\":{},\"session\":{},\"caps\":[null]}"
            })
    void aDamagedRecordIsSkipped(String content) throws IOException {
        store("jobs/" + ID + "/job.json", content);
        store("sessions/a.json", content);
        store("limits/a.json", content);

        store("caps/a.json", content);

        assertThat(new JobStore(state).summary(ID)).isEmpty();
        assertThatThrownBy(() -> new JobStore(state).find(ID)).hasMessageContainingAll("job.json", "is damaged");
        assertThat(new LimitStore(state, Account.usual("a")).caps(NOON)).isEmpty();
        assertThat(new SessionStore(state).newest(5)).isEmpty();
        assertThat(new LimitStore(state, Account.usual("claude")).allActive(NOON))
                .isEmpty();
    }

    @Test
    void aCapIsShownOnlyUntilItsReset() throws IOException {
        CapUse hours = new CapUse("five_hour", 0.98, NOON);
        CapUse week = new CapUse("seven_day", 0.4, NOON.plusSeconds(60));
        LimitStore limits = new LimitStore(state, Account.usual("claude"));
        limits.saveCaps(List.of(hours, week), NOON.minusSeconds(1));

        assertThat(limits.caps(NOON.minusSeconds(1))).containsExactly(hours, week);
        assertThat(limits.caps(NOON)).containsExactly(week);
    }

    @Test
    void everyStoredEnumKeepsItsNames() {
        assertThat(List.of(
                                Status.values(),
                                Access.values(),
                                ChangesRecord.Recorded.values(),
                                Changes.Kind.values(),
                                WriteRecord.Stage.values())
                        .stream()
                        .flatMap(Stream::of)
                        .map(Object::toString))
                .contains(
                        "OK RUNNING REFUSED NOT_INSTALLED AUTH_REQUIRED USAGE_LIMIT FAILED TIMED_OUT CANCELLED INTERRUPTED VERIFY_FAILED"
                                .split(" "))
                .contains("READ EDIT FULL DIFF_AND_UNDO DIFF_ONLY NONE ADDED MODIFIED DELETED STARTED FINISHED UNDONE"
                        .split(" "));
    }

    private void store(String name, String content) throws IOException {
        PrivateFiles.replace(state.resolve(name), content.getBytes(UTF_8));
    }
}
