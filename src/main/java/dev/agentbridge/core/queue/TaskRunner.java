package dev.agentbridge.core.queue;

import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.Obstacle;
import dev.agentbridge.core.run.HeldResults;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the jobs of the tasks that were added in one shell. Its collaborators all have that shell's environment. */
public final class TaskRunner implements AutoCloseable {
    private static final String CARRY_ON =
            "Finish all that was asked above. Keep what is already done, and answer as the task asks.";

    private final QueueStore store;
    private final AgentChooser chooser;
    private final Jobs jobs;
    private final JobRunner runner;
    private final HeldResults heldResults;
    private final Runnable closing;

    /** {@code closing} ends the jobs that are still running, as interrupted. */
    public TaskRunner(
            QueueStore store,
            AgentChooser chooser,
            Jobs jobs,
            JobRunner runner,
            HeldResults heldResults,
            Runnable closing) {
        this.store = store;
        this.chooser = chooser;
        this.jobs = jobs;
        this.runner = runner;
        this.heldResults = heldResults;
        this.closing = closing;
    }

    /**
     * Has the task's next job admitted, for the first plan that can take it now. A reply goes to its own conversation if
     * that plan has room, and otherwise to another plan, with an account of the work.
     *
     * @param foundation the job of the task that it comes after
     */
    Choice choose(TaskRecord task, @Nullable String foundation, Function<Brief, Optional<Obstacle>> paused) {
        JobRequest request = nextRequest(task, foundation);
        String session = task.reply() == null ? null : task.reply().sessionId();
        Optional<Choice> inSession = Optional.ofNullable(session == null ? null : task.workSoFar())
                .flatMap(jobs::ifKept)
                .map(asked -> chooser.forQueue(
                        request.to(asked.target()).withSessionId(session).withFiles(List.of()), paused))
                .filter(choice -> choice.chosen().isPresent());
        return inSession.orElseGet(() -> chooser.forQueue(request, paused));
    }

    /** Starts the job. {@code beforeStart} gets it when it is stored and nothing has run yet, and may still cancel it. */
    Job start(Admitted job, Consumer<Job> beforeStart) {
        return runner.submit(Admission.granting(job.request(), job), Observer.NONE, beforeStart);
    }

    /** Starts committing a job's held result. Nobody has looked at it, so what puts a landing in doubt stops this too. */
    Job commit(Outcome held, String branch) {
        return heldResults.apply(held, ApplyRequest.AT_JOBS_END.withBranch(branch), null, Observer.NONE);
    }

    boolean machineHasRoom() throws IOException {
        return runner.machineHasRoom();
    }

    @Override
    public void close() {
        closing.run();
    }

    private JobRequest nextRequest(TaskRecord task, @Nullable String foundation) {
        JobRequest asked =
                store.request(task.id()).withNotes(List.of("This job works on task " + task.id() + " of the queue."));
        BigDecimal budget = asked.options().maxBudgetUsd();
        if (budget != null) {
            asked = asked.withOptions(
                    asked.options().withMaxBudgetUsd(budget.subtract(BigDecimal.valueOf(task.spentUsd()))));
        }
        if (task.workSoFar() == null) {
            return foundation == null
                    ? asked
                    : asked.withContinueFrom(foundation).withSequel(Sequel.BUILDS_ON);
        }
        JobRequest goingOn = asked.withContinueFrom(task.workSoFar()).withSessionId(null);
        if (task.reply() != null) {
            return goingOn.withTask(store.reply(task.id())).withSequel(Sequel.REPLIES);
        }
        boolean onlyCheck = jobs.ifKept(task.workSoFar())
                .filter(job -> job.standing().canApply() || job.changedPaths().isEmpty())
                .filter(TaskWork::wasCutOffInItsCheck)
                .isPresent();
        return goingOn.withTask(CARRY_ON).withSequel(onlyCheck ? Sequel.CHECKS : Sequel.TAKES_OVER);
    }
}
