package dev.agentbridge.agents;

import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.CliReport.Failed;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.EndingBuilder;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.Exit;
import dev.agentbridge.text.Excerpts;
import org.jspecify.annotations.Nullable;

/** Decides how a run ended, from the decoder's report and from the way that the process exited. */
record RunJudge(String agent, AgentRun run, Exit exit, String diagnostics) {
    Ending ending(CliReport report) {
        Failed failure = failure(report);
        Transcript transcript = run.transcript();
        AgentOptions options = run.brief().options();
        boolean sawEverything = options.streamText() || run.attended();
        if (failure == null
                && !sawEverything
                && options.schema() == null
                && transcript.answer().isMostlyEarlier()) {
            transcript.note(
                    "This is the agent's last message, and most of what it said came before. " + Advice.READ_STEPS);
        }
        EndingBuilder ending = failure == null ? transcript.success() : transcript.failure(failure);
        if (!options.persistSession()) {
            ending.sessionId(null);
        }
        PaidUsage paid = run.paidUsage();
        boolean stoppedForPaying = failure != null && failure.status() == Status.USAGE_LIMIT && endedByPaying();
        return ending.exitCode(exit.code())
                .paidUsage(paid != null && stoppedForPaying ? paid.asStopped() : paid)
                .footprint(run.steps().footprint(exit))
                .build();
    }

    private @Nullable Failed failure(CliReport report) {
        String abortReason = run.abortReason();
        if (abortReason != null) {
            return new Failed(abortReason);
        }
        // A CLI that is being stopped may print a last error, which says nothing about the cause.
        if (!run.isTurnOver() || !(report instanceof CliReport.Answered)) {
            Failed stopped = stopped();
            if (stopped != null && !hungAfterLimitOrLogin(report)) {
                return stopped;
            }
        }
        if (report instanceof Failed failure) {
            return failure;
        }
        if (report instanceof CliReport.FalseStart falseStart) {
            return new Failed(falseStart.error());
        }
        if (report instanceof CliReport.Unfinished) {
            return new Failed(exited() + " without a result." + lastRetry() + quotedDiagnostics());
        }
        Integer code = exit.code();
        if (exit.cause() == Exit.Cause.EXITED && code != null && code != 0) {
            return new Failed(exited() + " after its result." + quotedDiagnostics());
        }
        return run.transcript().hasAnswer()
                ? null
                : new Failed(agent + " finished with an empty answer." + quotedDiagnostics());
    }

    private @Nullable Failed stopped() {
        return switch (exit.cause()) {
            case TIMED_OUT ->
                new Failed(
                        Status.TIMED_OUT,
                        agent + " timed out after "
                                + Excerpts.duration(run.brief().timeout()) + " and was stopped." + lastRetry()
                                + quotedDiagnostics());
            case CANCELLED ->
                new Failed(Status.CANCELLED, "The job was cancelled and " + agent + " was stopped." + lastRetry());
            case STOPPED ->
                endedByPaying()
                        ? new Failed(Status.USAGE_LIMIT, agent + " was stopped because it began to use paid usage.")
                        : new Failed(Status.INTERRUPTED, agent + " was stopped because agent-bridge shut down.");
            case EXITED, LINGERED -> null;
        };
    }

    private boolean endedByPaying() {
        return run.wasStoppedForPaying() && exit.cause() == Exit.Cause.STOPPED;
    }

    /**
     * True if the CLI reported a limit or a missing login and then hung. That report is more useful than the timeout.
     */
    private boolean hungAfterLimitOrLogin(CliReport report) {
        return exit.cause() == Exit.Cause.TIMED_OUT
                && report instanceof Failed failure
                && failure.status() != Status.FAILED;
    }

    private String exited() {
        return agent + (exit.code() == null ? " ended" : " exited with code " + exit.code());
    }

    private String lastRetry() {
        String retry = run.transcript().lastRetry();
        return retry == null ? "" : " Last retry: " + retry + ".";
    }

    private String quotedDiagnostics() {
        return diagnostics.isEmpty() ? "" : " It said:\n" + TerminalText.ends(diagnostics);
    }
}
