package dev.agentbridge.core.run;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Detached;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.RequestRecord;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs a job in a worker process of its own, which outlives the command that started it and exits with the job. The
 * worker gets the whole {@link JobRequest} on its stdin, so no part of it shows in the list of processes.
 */
public final class BackgroundJobs {
    /** The hidden command with which the jar is started as a worker. That command calls {@link #work}. */
    public static final String WORKER_COMMAND = "worker";

    private final Environment environment;
    private final AgentChooser chooser;
    private final JobRunner runner;
    private final Jobs jobs;
    private final JobStore store;

    public BackgroundJobs(Environment environment, AgentChooser chooser, JobRunner runner, Jobs jobs, JobStore store) {
        this.environment = environment;
        this.chooser = chooser;
        this.runner = runner;
        this.jobs = jobs;
        this.store = store;
    }

    /** True if a job that {@link #start} returned has ended without its agent, so that its caller must report why. */
    public static boolean failedToStart(Outcome job) {
        return job.status().isError() && job.ending().exitCode() == null;
    }

    /** Starts a worker, and returns its job as it stands once it has started, is waiting for its turn or was refused. */
    public Outcome start(JobRequest request) {
        try {
            String id = Detached.start(
                    List.of(WORKER_COMMAND), RequestRecord.bytesOf(request), JobStore::isId, environment);
            return jobs.find(id).current();
        } catch (IOException e) {
            throw new Refusal("The background job could not be started: " + e.getMessage());
        }
    }

    /**
     * Does a worker's work: reads the request, has it admitted, and waits for the job to end.
     *
     * @param announce must print the job's id on a line of its own, which is what {@link #start} waits for
     */
    public Outcome work(InputStream request, Consumer<String> announce) throws IOException, InterruptedException {
        RunningJob job =
                runner.submit(chooser.admit(RequestRecord.read(request)).completed(), Observer.NONE);
        // Nobody could ever see or stop a job that isn't stored.
        if (store.find(job.id()).isEmpty()) {
            job.cancel();
            throw new Refusal("it can't be stored under " + environment.stateDirectory() + ".");
        }
        // Some refusals come only after admission, such as for too many agents or a snapshot that can't be taken.
        job.awaitUnderWay();
        if (!failedToStart(job.current())) {
            store.markUntold(job.id());
        }
        announce.accept(job.id());
        return job.await();
    }

    /** Returns the background jobs in or below this directory that have ended. Each is returned once, to one caller. */
    public List<Outcome> takeEnded(Path directory) throws IOException {
        List<Outcome> ended = new ArrayList<>();
        for (String id : store.untold()) {
            Outcome job = jobs.ifKept(id).orElse(null);
            if (job != null
                    && job.status().hasEnded()
                    && job.directory() != null
                    && job.directory().startsWith(directory)
                    && store.markTold(id)) {
                ended.add(job);
            }
        }
        return ended;
    }
}
