package dev.agentbridge.core.handoff;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A hand-off's job, which updates the conversation's records once, before anyone sees its final outcome. */
final class HandOffJob implements Job {
    private final Job job;
    private final UnaryOperator<Outcome> atEnd;
    private @Nullable Outcome last;

    HandOffJob(Job job, UnaryOperator<Outcome> atEnd) {
        this.job = job;
        this.atEnd = atEnd;
    }

    @Override
    public String id() {
        return job.id();
    }

    @Override
    public Outcome current() {
        return seen(job.current());
    }

    @Override
    public String activity() {
        return job.activity();
    }

    @Override
    public Outcome await(Duration limit) throws InterruptedException {
        return seen(job.await(limit));
    }

    @Override
    public void cancel() {
        job.cancel();
    }

    private synchronized Outcome seen(Outcome outcome) {
        if (last == null && outcome.status() != Status.RUNNING) {
            last = atEnd.apply(outcome);
        }
        return last == null ? outcome : last;
    }
}
