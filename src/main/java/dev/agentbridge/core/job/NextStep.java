package dev.agentbridge.core.job;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Shell;
import java.util.Optional;

/**
 * Says how to carry on after a review, or after a job that isn't {@code ok}. Each kind of reader gets its own words.
 */
public final class NextStep {
    private NextStep() {}

    public static Optional<String> asToolCall(Outcome job) {
        // A continued job never inherits its mode, and a read-only call can't finish a write.
        String handOver = "continue_from " + job.jobId() + (job.access().mayWrite() ? " and mode write" : "");
        return Optional.ofNullable(
                switch (kind(job)) {
                    case NONE -> null;
                    case ACT_ON_REVIEW ->
                        "to have an agent fix findings, ask it with continue_from " + job.jobId()
                                + " and mode write. It is given this review.";
                    case WAIT ->
                        "call job_result with job_id " + job.jobId() + " to wait for it. Don't send the task again.";
                    case UPDATE -> "a later release stored this job. Ask the user to update agent-bridge.";

                    case LEAVE_TO_QUEUE -> "this job is part of a task in the user's queue, so don't send it again.";
                    case SET_UP -> "tell the user what the error names, or ask another agent.";
                    case HAND_OVER -> "to hand the work to another agent or model, ask it with " + handOver + ".";
                    case CONTINUE ->
                        "to carry on, ask with " + handOver + ". Pass any model, timeout_seconds and retries again.";
                });
    }

    public static Optional<String> asCommand(Outcome job) {
        String model = job.model() == null ? "" : " --model " + Shell.quote(job.model());
        // A write that continues an unfinished job inherits its check.
        String check = job.access().mayWrite() && job.subject().verify() != null ? " with the same check" : "";
        String rest = (job.access().mayWrite() ? " --write" : "") + " --continue-from " + job.jobId() + " 'Carry on.'";
        return Optional.ofNullable(
                switch (kind(job)) {
                    case NONE -> null;
                    case ACT_ON_REVIEW ->
                        "To have an agent fix the findings: agent-bridge ask AGENT --write --continue-from "
                                + job.jobId() + " 'Fix these findings.'";
                    case WAIT -> "To watch it: agent-bridge jobs " + job.jobId() + " --follow";
                    case UPDATE -> "A later release stored this job. Update agent-bridge to see its status.";

                    case SET_UP -> "To see what is missing: agent-bridge doctor";
                    case LEAVE_TO_QUEUE -> "To see how its task goes on: agent-bridge queue";
                    case HAND_OVER -> "To carry on with another agent or --model: agent-bridge ask AGENT" + rest;
                    case CONTINUE ->
                        "To carry on" + check + ", adding any other options that you gave: agent-bridge ask "
                                + job.target().plan() + model + rest;
                });
    }

    /** Words the next step for a chat, in which the user's next message continues the job. */
    public static Optional<String> inChat(Outcome job) {
        return Optional.ofNullable(
                switch (kind(job)) {
                    case NONE, ACT_ON_REVIEW, WAIT, UPDATE, LEAVE_TO_QUEUE -> null;
                    case SET_UP -> "To see what is missing, run `agent-bridge doctor`.";
                    case HAND_OVER -> "To carry on, choose another model, or write again after the reset.";
                    case CONTINUE -> "To carry on, send another message.";
                });
    }

    private enum Kind {
        NONE,
        ACT_ON_REVIEW,
        WAIT,
        SET_UP,
        HAND_OVER,
        CONTINUE,
        LEAVE_TO_QUEUE,
        UPDATE
    }

    private static Kind kind(Outcome job) {
        // A second opinion or an apply that failed can't be continued, and its error has the cause and the fix.
        boolean isOver = job.subject().role() == JobRequest.Role.REVIEW
                || job.subject().role() == JobRequest.Role.APPLY
                || isLeftToTheUser(job);
        boolean isQueued = job.subject().role() == JobRequest.Role.QUEUED;
        return switch (job.status()) {
            case OK -> job.subject().role() == JobRequest.Role.REVIEW ? Kind.ACT_ON_REVIEW : Kind.NONE;
            // A refusal's error names its own fix.
            case REFUSED -> Kind.NONE;
            case UNKNOWN -> Kind.UPDATE;
            case RUNNING -> Kind.WAIT;

            case NOT_INSTALLED, AUTH_REQUIRED -> Kind.SET_UP;
            // If no agent could be chosen, nothing ran that another could go on from.
            case USAGE_LIMIT ->
                isOver || job.agent().isEmpty() ? Kind.NONE : isQueued ? Kind.LEAVE_TO_QUEUE : Kind.HAND_OVER;
            case FAILED, TIMED_OUT, CANCELLED, INTERRUPTED, VERIFY_FAILED, CONFLICT ->
                isOver ? Kind.NONE : isQueued ? Kind.LEAVE_TO_QUEUE : Kind.CONTINUE;
        };
    }

    /** True if a person has decided on an isolated job's result, or has to before anything more can be done with it. */
    private static boolean isLeftToTheUser(Outcome job) {
        boolean decided = job.subject().isolation().usesCopy()
                && !job.changedPaths().isEmpty()
                && !job.standing().canApply()
                && job.standing() != Changes.Standing.EXPIRED;
        return decided
                || (job.status() == Status.CONFLICT
                        && job.hold()
                                .filter(hold -> hold.obstacle() == Hold.Reason.BUSY_WORKSPACE
                                        || hold.obstacle() == Hold.Reason.OTHER_BRANCH)
                                .isPresent());
    }
}
