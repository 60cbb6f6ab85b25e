package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.Since;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Screen;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "jobs",
        description = {
            "List recent jobs, or show one.",
            "It covers the jobs of every editor and terminal from the last seven days."
        },
        footer = {
            "  agent-bridge jobs --here --since 12h",
            "  agent-bridge jobs last --follow",
            "  agent-bridge jobs last --diff"
        })
public final class JobsCommand implements Callable<Integer> {
    private static final int TASK_CHARS = 2000;
    private static final int USUAL_LIMIT = 20;

    private final Invocation invocation;

    @Parameters(
            arity = "0..1",
            paramLabel = "ID",
            description = "Show this job's task, answer and receipt. Give its id, the start of its id, or `last`.")
    private @Nullable String id;

    @Option(names = "--full", description = "Print the whole receipt, with every file and the check's output.")
    private boolean full;

    @Option(names = "--diff", description = "Print the job's whole patch instead.")
    private boolean diff;

    @Option(names = "--steps", description = "Print the job's tool calls and earlier messages instead.")
    private boolean steps;

    @Option(names = "--follow", description = "Show the job's steps until it ends. Ctrl-C only stops watching.")
    private boolean follow;

    @Option(names = "--here", description = "List only this workspace's jobs.")
    private boolean here;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "How many jobs to list. Default: 20, or all with --since.")
    private @Nullable Integer limit;

    @Option(
            names = "--since",
            paramLabel = "WHEN",
            converter = Since.class,
            description =
                    "List only the jobs that were at work in the last 30m, 12h or 2d, or from a date such as 2026-12-01.")
    private @Nullable Instant since;

    public JobsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        WrongUsage.unless(
                id != null || !(full || diff || steps || follow),
                "--full, --diff, --steps and --follow need a job id.");
        WrongUsage.unless(
                !(diff && steps) && !((diff || steps) && (full || follow || json)),
                "--diff and --steps can't be combined with each other, --full, --follow or --json.");
        WrongUsage.unless(id == null || since == null, "--since is for the list, so leave out the job id.");
        WrongUsage.unless(limit == null || limit > 0, "--limit must be at least 1.");
        Bridge bridge = invocation.bridge();
        PrintStream out = invocation.out();
        String host = invocation.host();
        if (id == null) {
            list(listed(bridge, host), out);
        } else if (diff) {
            bridge.writeDiff(bridge.jobWithChanges(id, host), !(out instanceof Screen), host, out);
        } else if (steps) {
            bridge.steps(bridge.job(id, host).id()).forEach(out::println);
        } else {
            Job job = bridge.job(id, host);
            return show(bridge, follow ? bridge.heldResults().orItsApply(job) : job);
        }
        OutcomePrinter.requireWritten(out);
        return ExitCode.OK;
    }

    /** A job counts for {@code --since} by its end, so that one which began earlier and ran into the span is listed. */
    private List<Outcome> listed(Bridge bridge, @Nullable String host) {
        int most = Objects.requireNonNullElse(limit, since == null ? USUAL_LIMIT : Integer.MAX_VALUE);
        Instant earliest = Objects.requireNonNullElse(since, Instant.MIN);
        return (here ? bridge.recentJobsHere(most) : bridge.recentJobs(most))
                .stream()
                        .filter(job -> !job.createdAt().plus(job.duration()).isBefore(earliest))
                        .filter(job -> bridge.mayShow(job, host))
                        .toList();
    }

    private int show(Bridge bridge, Job job) throws InterruptedException {
        if (!json) {
            bridge.task(job.id())
                    .ifPresent(task -> invocation
                            .terminal()
                            .err()
                            .println("task:\n"
                                    + Excerpts.head(task.strip(), TASK_CHARS).indent(2)));
        }
        Outcome outcome = follow ? ProgressLine.watch(invocation, job, () -> bridge.steps(job.id())) : job.current();
        return OutcomePrinter.print(bridge.asShownTo(invocation.host(), outcome), json, full, invocation);
    }

    private void list(List<Outcome> jobs, PrintStream out) {
        if (json) {
            out.println(Json.array()
                    .addAll(jobs.stream().map(OutcomePrinter::asJson).toList()));
        } else if (jobs.isEmpty()) {
            out.println(
                    since == null
                            ? "No jobs in the last seven days."
                            : "No jobs since " + invocation.localTime(since) + ".");
        } else {
            out.println(new JobTable(invocation).of(jobs));
        }
    }
}
