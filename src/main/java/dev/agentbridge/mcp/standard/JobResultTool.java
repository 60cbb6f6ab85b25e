package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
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
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code job_result} tool, which waits for a job or reads its answer, diff, steps or whole receipt. */
final class JobResultTool implements Tool {
    static final Parameter<String> JOB_ID = required("job_id", Shape.TEXT, "");

    private static final Parameter<String> VIEW =
            optional("view", Shape.oneOf(List.of("answer", "diff", "steps", "receipt")), "");
    private static final Parameter<Long> OFFSET =
            optional("offset", Shape.atLeast(0), "For the next page; see the receipt");
    private static final Parameter<List<String>> PATHS = optional("paths", Shape.TEXTS, "Diff only these paths");

    /**
     * The least time that git gets to make a patch, however short the client's wait is. It is enough for a small one.
     */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);

    private static final Definition DEFINITION = new Definition(
            "job_result",
            "Wait for a job that answered \"running\", or read its answer (default), diff, steps (tool calls, earlier messages) or whole receipt.",
            true,
            List.of(JOB_ID, VIEW, OFFSET, PATHS));

    private final Bridge bridge;
    private final Waiter waiter;

    JobResultTool(Bridge bridge, Waiter waiter) {
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        return DEFINITION;
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return Here.isLast(arguments.word(JOB_ID));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        String host = bridge.vendors().hostOf(call.client());
        Job job =
                bridge.job(new Here(bridge, call).jobName(arguments.get(JOB_ID).strip()), host);
        long offset = arguments.find(OFFSET).orElse(0L);
        List<String> paths = arguments.find(PATHS).orElse(List.of());
        String view = arguments.find(VIEW).orElse(paths.isEmpty() ? "answer" : "diff");
        long deadline = System.nanoTime() + call.patience().toNanos();
        return switch (view) {
            // A caller reads the steps to see how a running job is doing, so this view never waits.
            case "steps" -> progress -> steps(job.current(), offset);
            case "receipt" ->
                waiter.watch(job, call, (same, outcome) -> wholeReceipt(bridge.asShownTo(host, outcome), offset));
            case "diff" ->
                waiter.watch(
                        job.current().appliedJob().map(bridge::job).orElse(job),
                        call,
                        (write, outcome) -> diff(write, outcome, host, paths, offset, deadline));
            default ->
                waiter.watch(
                        bridge.heldResults().orItsApply(job),
                        call,
                        (watched, outcome) -> JobReply.of(watched, bridge.asShownTo(host, outcome), offset));
        };
    }

    private Reply steps(Outcome outcome, long offset) {
        String steps = String.join("\n", bridge.steps(outcome.jobId()));
        return view(outcome, "steps", Excerpts.page(steps, offset, JobReply.PAGE_CHARS), "tool calls");
    }

    private static Reply wholeReceipt(Outcome outcome, long offset) {
        String receipt = Receipt.whole(outcome, JobReply.READER);
        return view(outcome, "receipt", Excerpts.page(receipt, offset, JobReply.PAGE_CHARS), "receipt");
    }

    private Reply diff(
            Job job, Outcome outcome, @Nullable String host, List<String> paths, long offset, long deadline) {
        if (outcome.status() == Status.RUNNING) {
            return JobReply.of(job, outcome, 0);
        }
        Duration patience = Duration.ofNanos(Math.max(deadline - System.nanoTime(), LEAST_PATIENCE.toNanos()));
        return bridge.diff(outcome, new DiffRequest(paths, offset, Changes.MAX_PATCH_BYTES, patience), host)
                .map(page -> view(outcome, paths.isEmpty() ? "diff" : "diff, the same paths", page, "patch"))
                .orElseGet(() -> Reply.of(
                                Status.RUNNING,
                                "The patch is still being made.",
                                JobReply.heading(outcome) + "\nnext: call job_result again, as before.")
                        .with("jobId", outcome.jobId()));
    }

    /**
     * Builds the reply for any view but the answer. Reading one succeeds even if the job failed, so the job's own status
     * appears only in the receipt.
     */
    private static Reply view(Outcome outcome, String view, Page page, String contents) {
        String receipt = JobReply.heading(outcome) + JobReply.rest(page, outcome.jobId(), view);
        return Reply.of(
                        outcome.status() == Status.RUNNING ? Status.RUNNING : Status.OK,
                        page.text().isEmpty() ? JobReply.nothingAt(page, contents) : page.text(),
                        receipt)
                .with("jobId", outcome.jobId());
    }
}
