package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.job.Job;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "steer",
        description = "Interrupt a job's agent, and have it continue with your message.",
        footer = {"  agent-bridge steer last 'Leave the tests alone'"})
public final class SteerCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    @Parameters(
            index = "1",
            paramLabel = "MESSAGE",
            description = "The message, as one argument. If it begins with a dash, put -- before it.")
    private String message = "";

    public SteerCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        Job job = bridge.job(id, invocation.host());
        bridge.steer(job, message);
        invocation.out().println("Job " + job.id() + " continues with your message.");
        return ExitCode.OK;
    }
}
