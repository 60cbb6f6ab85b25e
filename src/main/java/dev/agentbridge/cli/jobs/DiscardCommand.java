package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.core.Bridge;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "discard",
        description = "Discard an isolated job's held result.",
        footer = {"  agent-bridge discard last"})
public final class DiscardCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    public DiscardCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        return OutcomePrinter.print(
                bridge.heldResults().discard(bridge.jobWithChanges(id, invocation.host())), id, invocation);
    }
}
