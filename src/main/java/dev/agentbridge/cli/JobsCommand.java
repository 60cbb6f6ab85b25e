package dev.agentbridge.cli;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Screen;
import java.io.IOException;
import java.io.PrintStream;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "jobs",
        description = {"List recent jobs, or show one.", "Jobs from every window are here, for seven days."})
final class JobsCommand implements Callable<Integer> {
    private static final DateTimeFormatter STARTED = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm", Locale.ROOT);

    private final Invocation invocation;

    @Parameters(arity = "0..1", paramLabel = "ID", description = "Show this job's answer and receipt.")
    private @Nullable String id;

    @Option(names = "--diff", description = "Print the job's whole patch instead.")
    private boolean diff;

    @Option(names = "--steps", description = "Print the job's tool calls and earlier messages instead.")
    private boolean steps;

    @Option(names = "--limit", paramLabel = "N", description = "How many jobs to list. Default: 20.")
    private int limit = 20;

    JobsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        require(id != null || !(diff || steps), "--diff and --steps need a job id.");
        require(!(diff && steps), "Choose --diff or --steps.");
        require(limit > 0, "--limit must be at least 1.");
        Bridge bridge = invocation.bridge();
        PrintStream out = invocation.out();
        if (id == null) {
            list(bridge.recentJobs(limit), out);
        } else if (diff) {
            bridge.writeDiff(bridge.job(id).current(), !(out instanceof Screen), out);
            OutcomePrinter.requireWritten(out);
        } else if (steps) {
            bridge.steps(bridge.job(id).id()).forEach(out::println);
            OutcomePrinter.requireWritten(out);
        } else {
            return OutcomePrinter.print(bridge.job(id).current(), invocation);
        }
        return ExitCode.OK;
    }

    private static void require(boolean condition, String mistake) {
        if (!condition) {
            throw new WrongUsage(mistake);
        }
    }

    private static void list(List<Outcome> jobs, PrintStream out) {
        if (jobs.isEmpty()) {
            out.println("No jobs in the last seven days.");
            return;
        }
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("JOB", "STARTED", "STATUS", "AGENT", "MODE", "TIME", "FILES", "DIRECTORY"));
        jobs.forEach(job -> rows.add(row(job)));
        out.println(Table.of(rows, rows.get(0).size()));
    }

    private static List<String> row(Outcome job) {
        return List.of(
                job.jobId(),
                STARTED.format(job.createdAt().atZone(ZoneId.systemDefault())),
                Receipt.state(job),
                job.agent(),
                job.access().mode(),
                Excerpts.duration(job.duration()),
                job.changedFiles().map(String::valueOf).orElse("-"),
                Excerpts.oneLine(Objects.toString(job.directory(), "-"), 200));
    }
}
