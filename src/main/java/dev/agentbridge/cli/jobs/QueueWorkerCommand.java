package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.queue.WorkerProcess;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = WorkerProcess.COMMAND, hidden = true, description = "Works through the queue. For internal use.")
public final class QueueWorkerCommand implements Callable<Integer> {
    private final Invocation invocation;

    public QueueWorkerCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        invocation.bridge().backlog().work(invocation.out()::println);
        return ExitCode.OK;
    }
}
