package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Undo;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code job_control}. */
record JobControlTool(Bridge bridge, Waiter waiter) implements Tool {
    private static final Parameter<String> ACTION = required("action", Shape.oneOf(List.of("cancel", "undo")), "");
    private static final Definition DEFINITION = new Definition(
            "job_control",
            "Cancel a running job, or undo a finished write, keeping later edits.",
            false,
            List.of(JobResultTool.JOB_ID, ACTION));

    /** For a cancelled write's last snapshot, or for the write that is in an undo's way. No client gives up sooner. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int MAX_PATHS = 100;

    @Override
    public Definition definition() {
        return DEFINITION;
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        String id = arguments.get(JobResultTool.JOB_ID).strip();
        if (arguments.get(ACTION).equals("undo")) {
            return progress -> undone(id, bridge.undo(id, waiter.deadline(call.withPatience(PATIENCE))));
        }
        Job job = bridge.job(id);
        job.cancel();
        return waiter.watch(job, call.withPatience(PATIENCE), JobControlTool::cancelled);
    }

    /** The status is this call's: a cancel that worked is not an error, though the job's own result is one. */
    private static Reply cancelled(Job job, Outcome outcome) {
        String said = switch (outcome.status()) {
            case CANCELLED -> "Job " + job.id() + " is cancelled.";
            case RUNNING -> "Job " + job.id() + " was told to stop, and has not stopped yet.";
            default -> "Job " + job.id() + " had already ended, so there was nothing to cancel.";
        };
        Status status = outcome.status() == Status.RUNNING ? Status.RUNNING : Status.OK;
        return Reply.of(status, said, JobReply.receipt(outcome)).with("jobId", job.id());
    }

    private static Reply undone(String id, Undo undo) {
        List<String> lines = new ArrayList<>(List.of(undo.message()));
        undo.paths().stream().limit(MAX_PATHS).forEach(path -> lines.add("  " + Excerpts.oneLine(path, 300)));
        if (undo.paths().size() > MAX_PATHS) {
            lines.add("  and " + (undo.paths().size() - MAX_PATHS) + " more");
        }
        String shownId = Excerpts.oneLine(id, 80);
        return Reply.of(
                        undo.status(),
                        String.join("\n", lines),
                        "status: " + undo.status().wireName() + "\njob_id: " + shownId)
                .with("jobId", shownId);
    }
}
