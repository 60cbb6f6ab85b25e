package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.model.Outcome;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** The process of one background job. It reads the job's request from stdin, and prints the job's id. */
@Command(name = BackgroundJobs.WORKER_COMMAND, hidden = true, description = "Runs a background job. For internal use.")
public final class WorkerCommand implements Callable<Integer> {
    private final Invocation invocation;

    public WorkerCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Outcome outcome =
                invocation.bridge().background().work(invocation.terminal().in(), invocation.out()::println);
        return outcome.status().isError() ? ExitCode.SOFTWARE : ExitCode.OK;
    }
}
