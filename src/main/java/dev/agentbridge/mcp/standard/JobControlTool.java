package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Here;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@code job_control} tool, which cancels or steers a job, or decides what happens to its changes. */
final class JobControlTool implements Tool {
    private static final Parameter<String> ACTION =
            required("action", Shape.oneOf(List.of("cancel", "steer", "undo", "redo", "apply", "discard")), "");
    private static final Parameter<String> MESSAGE = optional("message", Shape.TEXT, "What steer tells the agent");
    private static final Parameter<List<String>> PATHS =
            optional("paths", Shape.TEXTS, "Undo or apply only these paths");
    private static final Parameter<Boolean> DRY_RUN = optional("dry_run", Shape.FLAG, "");
    private static final Parameter<Boolean> ALL =
            optional("all", Shape.FLAG, "Also undo edits that others made during the job");
    private static final Parameter<Boolean> FORCE =
            optional("force", Shape.FLAG, "Apply despite a failed verify; only if the user agrees");

    private static final Definition DEFINITION = new Definition(
            "job_control",
            "Cancel or steer a running job, or undo a finished write, keeping others' edits. redo reverses an undo. apply or discard a held result.",
            false,
            List.of(JobResultTool.JOB_ID, ACTION, MESSAGE, PATHS, DRY_RUN, ALL, FORCE));

    /**
     * How long a cancel waits for the write's last snapshot, and an undo for another write in the same workspace. No
     * client gives up on a call sooner than this.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int MAX_PATHS = 100;

    private final Bridge bridge;
    private final Waiter waiter;

    JobControlTool(Bridge bridge, Waiter waiter) {
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        return DEFINITION;
    }

    @Override
    public boolean mayWrite(Arguments arguments) {
        return !"cancel".equals(arguments.word(ACTION));
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return Here.isLast(arguments.word(JobResultTool.JOB_ID));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        String id = new Here(bridge, call)
                .jobName(arguments.get(JobResultTool.JOB_ID).strip());
        String action = arguments.get(ACTION);
        if (arguments.find(FORCE).orElse(false) && !action.equals("apply")) {
            throw new Refusal("force works only with apply. Leave it out to " + action + " the job.");
        }
        if (arguments.find(DRY_RUN).orElse(false) && !action.equals("undo") && !action.equals("redo")) {
            throw new Refusal("dry_run works only with undo and redo. Leave it out to " + action + " the job.");
        }

        String host = bridge.vendors().hostOf(call.client());
        return switch (action) {
            case "undo", "redo" -> undo(id, action.equals("redo"), arguments, call);
            case "apply" -> apply(bridge.jobWithChanges(id, host), arguments, host, call);
            case "discard" -> discard(id, arguments, host);
            case "steer" ->
                steer(jobOrItsApply(id, host), arguments.find(MESSAGE).orElse(""));
            default -> cancel(jobOrItsApply(id, host), host, call);
        };
    }

    private Pending undo(String id, boolean redo, Arguments arguments, Call call) {
        UndoRequest request = UndoRequest.of(id)
                .withRedo(redo)
                .withPaths(arguments.find(PATHS).orElse(List.of()))
                .withAll(arguments.find(ALL).orElse(false))
                .withDryRun(arguments.find(DRY_RUN).orElse(false));
        return progress -> reported(id, bridge.undo(request, waiter.deadline(call.withPatience(PATIENCE))));
    }

    private Pending apply(Outcome held, Arguments arguments, @Nullable String host, Call call) {
        ApplyRequest request = ApplyRequest.WHOLE
                .withForce(arguments.find(FORCE).orElse(false))
                .withPaths(arguments.find(PATHS).orElse(List.of()));
        return waiter.own(bridge.heldResults().apply(held, request, host, Observer.NONE), call, this::applied);
    }

    private Pending discard(String id, Arguments arguments, @Nullable String host) {
        if (arguments.find(PATHS).isPresent()) {
            throw new Refusal("discard drops all that is held, so leave out paths. To keep some, apply those first.");
        }
        Outcome held = bridge.jobWithChanges(id, host);
        return progress -> reported(id, bridge.heldResults().discard(held));
    }

    private Pending steer(Job job, String message) {
        return progress -> {
            bridge.steer(job, message);
            return Reply.of(
                            Status.OK,
                            "Job " + job.id() + " continues with your message.",
                            JobReply.receipt(job.current()))
                    .with("jobId", job.id());
        };
    }

    private Pending cancel(Job job, @Nullable String host, Call call) {
        job.cancel();
        return waiter.watch(
                job, call.withPatience(PATIENCE), (same, outcome) -> cancelled(job, bridge.asShownTo(host, outcome)));
    }

    private Job jobOrItsApply(String id, @Nullable String host) {
        return bridge.heldResults().orItsApply(bridge.job(id, host));
    }

    /**
     * Builds the reply to a cancel. A cancel that worked is reported as OK, although a cancelled job counts as an
     * error.
     */
    private static Reply cancelled(Job job, Outcome outcome) {
        Status status = outcome.status().hasEnded() ? Status.OK : outcome.status();
        return Reply.of(status, Receipt.ofCancel(outcome), JobReply.receipt(outcome))
                .with("jobId", job.id());
    }

    /** Once the apply has ended, the reply is about the job whose result it was, since any next step takes that id. */
    private Reply applied(Job apply, Outcome outcome) {
        if (outcome.status() == Status.RUNNING) {
            return JobReply.of(apply, outcome, 0);
        }
        Outcome held = bridge.job(outcome.appliedJob().orElseThrow()).current();
        String next = Decisions.asToolCalls(held).stream()
                .map(step -> "\nnext: " + step)
                .collect(Collectors.joining());
        return Reply.of(
                        outcome.status(),
                        ReportText.ofApply(outcome, JobReply.READER),
                        "status: " + outcome.status().wireName() + "\njob_id: " + held.jobId() + next)
                .with("jobId", held.jobId());
    }

    private static Reply reported(String name, WorkspaceReport undo) {
        String id = undo.jobId() == null ? Excerpts.oneLine(name, 80) : undo.jobId();
        String howToReverse = "\nnext: job_control with action "
                + (undo.heldAgain() ? "apply" : undo.operation().reverse().verb()) + " reverses this.";
        return Reply.of(
                        undo.status(),
                        ReportText.of(undo, MAX_PATHS),
                        "status: " + undo.status().wireName() + "\njob_id: " + id + (undo.wrote() ? howToReverse : ""))
                .with("jobId", id);
    }
}
