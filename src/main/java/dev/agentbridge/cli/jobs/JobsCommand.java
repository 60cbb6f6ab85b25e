package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Screen;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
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
        })
public final class JobsCommand implements Callable<Integer> {
    private static final int TASK_CHARS = 2000;

    private final Invocation invocation;

    @Parameters(
            arity = "0..1",
            paramLabel = "ID",
            description = "Show this job's task, answer and receipt. Give its id, the start of its id, or `last`.")
    private @Nullable String id;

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

    @Option(names = "--limit", paramLabel = "N", description = "How many jobs to list. Default: 20.")
    private int limit = 20;

    public JobsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        require(id != null || !(diff || steps || follow), "--diff, --steps and --follow need a job id.");
        require(
                !(diff && steps) && !((diff || steps) && (follow || json)),
                "--diff and --steps can't be combined with each other, --follow or --json.");
        require(limit > 0, "--limit must be at least 1.");
        Bridge bridge = invocation.bridge();
        PrintStream out = invocation.out();
        String host = invocation.host();
        if (id == null) {
            List<Outcome> jobs = here ? bridge.recentJobsHere(limit) : bridge.recentJobs(limit);
            list(jobs.stream().filter(job -> bridge.mayShow(job, host)).toList(), out);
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
        return OutcomePrinter.print(bridge.asShownTo(invocation.host(), outcome), json, invocation);
    }

    private static void require(boolean condition, String mistake) {
        if (!condition) {
            throw new WrongUsage(mistake);
        }
    }

    private void list(List<Outcome> jobs, PrintStream out) {
        if (json) {
            out.println(Json.array()
                    .addAll(jobs.stream().map(OutcomePrinter::asJson).toList()));
        } else {
            out.println(jobs.isEmpty() ? "No jobs in the last seven days." : new JobTable(invocation).of(jobs));
        }
    }
}
