package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Decisions;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description = "Stop a job and every process that it started. Its changes stay.",
        footer = {"  agent-bridge cancel last"})
public final class CancelCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    public CancelCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        Bridge bridge = invocation.bridge();
        Job job = bridge.heldResults().orItsApply(bridge.job(id, invocation.host()));
        if (job.current().status().hasEnded()) {
            bridge.requireNoUnfinishedTask(job.current());
        }
        job.cancel();
        Outcome outcome = job.await(Duration.ofSeconds(30));
        invocation.out().println(Receipt.ofCancel(outcome) + Decisions.asCommands(outcome, "agent-bridge"));
        return outcome.status().hasEnded() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
