package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Runs the jobs of the live check. They pass the user's rules like any other job. What may be private, such as why one
 * was refused, goes to {@code progress} and never into the report.
 */
record Trials(Bridge bridge, PrintStream progress) {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    /** Another agent's answer would say nothing about this one, so the job may not fall back. */
    static JobRequestBuilder request(String agent, String purpose, String task) {
        return JobRequest.builder(JobRequest.SELF_TEST_TOOL, agent, task)
                .title("Self-test: " + purpose)
                .timeout(TIMEOUT)
                .mayFallBack(false);
    }

    /** Runs a job that should succeed, and tells the user where to read why it didn't. */
    Trial run(JobRequestBuilder request) throws InterruptedException {
        Trial trial = runQuietly(request);
        Outcome job = trial.outcome();
        if (job.status() == Status.REFUSED) {
            progress.println(
                    "  " + Vocabulary.FLAGS.of(String.valueOf(job.ending().error())));
        } else if (!trial.succeeded()) {
            progress.println("  To see why it failed: agent-bridge jobs " + job.jobId());
        }
        return trial;
    }

    Trial runQuietly(JobRequestBuilder builder) throws InterruptedException {
        JobRequest request = builder.build();
        progress.println("> " + request.title() + ", with " + request.agent());
        List<AgentEvent> events = new CopyOnWriteArrayList<>();
        Outcome outcome = bridge.submit(request, events::add).await();
        if (outcome.status() == Status.INTERRUPTED || outcome.status() == Status.CANCELLED) {
            throw new InterruptedException("The self-test was stopped.");
        }
        return new Trial(outcome, events);
    }
}
