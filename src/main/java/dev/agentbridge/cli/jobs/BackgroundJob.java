package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Detached;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A job in a worker process of its own, which outlives the command that started it and exits with the job. */
public record BackgroundJob(Invocation invocation) {

    /** Starts a worker with these arguments and input, and returns its job as it stands. */
    public Outcome start(List<String> arguments, byte[] stdin) {
        try {
            return invocation
                    .bridge()
                    .job(Detached.start(arguments, stdin, JobStore::isId, invocation.environment()))
                    .current();
        } catch (IOException e) {
            throw new Refusal("The background job could not be started: " + e.getMessage());
        }
    }

    /** The worker's half. A job that isn't stored could never be seen or stopped, so it doesn't run. */
    public Outcome work(Job job) throws IOException, InterruptedException {
        JobStore store = new JobStore(invocation.environment().stateDirectory());
        if (store.find(job.id()).isEmpty()) {
            job.cancel();
            throw new Refusal(
                    "it can't be stored under " + invocation.environment().stateDirectory() + ".");
        }
        if (job.current().status() != Status.REFUSED) {
            store.markUntold(job.id());
        }
        invocation.out().println(job.id());
        return job.await();
    }

    /** A line for each job under the directory that has ended, once. */
    public List<String> news(Path directory) throws IOException {
        JobStore store = new JobStore(invocation.environment().stateDirectory());
        List<String> lines = new ArrayList<>();
        Bridge bridge = invocation.bridge();
        bridge.tidy();
        for (String id : store.untold()) {
            Outcome job = store.summary(id).isEmpty() ? null : bridge.job(id).current();
            if (job != null
                    && job.status() != Status.RUNNING
                    && job.directory() != null
                    && job.directory().startsWith(directory)
                    && store.markTold(id)) {
                lines.add(
                        "The background job \"" + Excerpts.oneLine(job.subject().title(), 60) + "\" has ended: "
                                + Receipt.state(job) + ". See /bridge jobs " + id);
            }
        }
        return lines;
    }
}
