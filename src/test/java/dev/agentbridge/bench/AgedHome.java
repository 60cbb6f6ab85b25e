package dev.agentbridge.bench;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Session;
import dev.agentbridge.store.ClaimedJob;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Start-up and one call in a home with 10,000 jobs and a million log rows, against a new home. */
final class AgedHome {
    private static final int JOBS = 10_000;
    private static final int ROWS = 1_000_000;
    private static final int ROUNDS = 31;

    private AgedHome() {}

    static void run() throws IOException {
        try (Installation empty = new Installation();
                Installation aged = new Installation()) {
            empty.standIn("claude", ClaudeStream.answers("done"));
            aged.standIn("claude", ClaudeStream.answers("done"));
            startAndCall(aged, new Samples());
            age(aged.sandbox());
            Samples inEmpty = new Samples();
            Samples inAged = new Samples();
            Samples pruning = new Samples();
            for (int round = 0; round < ROUNDS; round++) {
                startAndCall(empty, inEmpty);
                // Once an hour, the server that starts also looks through the jobs for old ones.
                Files.deleteIfExists(aged.sandbox().state().resolve("pruned"));
                startAndCall(aged, pruning);
                startAndCall(aged, inAged);
            }
            System.out.printf(
                    Locale.ROOT,
                    "Start-up and a call, ms: new home %.0f, aged home %.0f (%.2fx), aged and due for pruning %.0f (%.2fx)%n",
                    inEmpty.median(),
                    inAged.median(),
                    inAged.median() / inEmpty.median(),
                    pruning.median(),
                    pruning.median() / inEmpty.median());
        }
    }

    private static void startAndCall(Installation installed, Samples samples) throws IOException {
        long began = System.nanoTime();
        try (Wire wire = new Wire(installed.sandbox(), installed.launcher())) {
            wire.listTools();
            wire.call("ask_claude", "task", "Say done.");
            samples.addMillisSince(began);
        }
    }

    /** Multiplies the one job, session and row that the home has. */
    private static void age(Sandbox sandbox) throws IOException {
        JobStore jobs = new JobStore(sandbox.state());
        SessionStore sessions = new SessionStore(sandbox.state());
        JobState job = jobs.find(jobs.newestIds().get(0)).orElseThrow();
        JobRequest request = JobRequest.builder("ask_claude", "claude", "Say done.")
                .directory(sandbox.workspace())
                .build();
        for (int i = 0; i < JOBS; i++) {
            Instant then = Instant.now().minusSeconds(i * 50L);
            String id = JobStore.newId(then);
            try (ClaimedJob claimed = jobs.claim(id).orElseThrow()) {
                claimed.save(
                        job.withOutcome(Outcome.begun(id, request, job.outcome().subject(), then)
                                .withEnding(job.outcome().ending())));
                claimed.saveTask(request.task());
                claimed.settle();
            }
            sessions.save(new Session(
                    id,
                    Account.usual("claude"),
                    sandbox.workspace(),
                    null,
                    null,
                    then,
                    then,
                    1,
                    0,
                    null,
                    List.of(),
                    Session.Place.UNKNOWN));
        }
        String row = sandbox.logRows().get(0) + "\n";
        try (Writer log = Files.newBufferedWriter(sandbox.state().resolve("log.jsonl"))) {
            for (int i = 0; i < ROWS; i++) {
                log.write(row);
            }
        }
        sandbox.run(sandbox.command(List.of("sync")), "");
    }
}
