package dev.agentbridge.cli;

import dev.agentbridge.core.Bridge;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "discard", description = "Drop what an isolated job holds.")
final class DiscardCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job, by its id, a prefix of that or `last`.")
    private String id = "";

    DiscardCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        return OutcomePrinter.print(bridge.discard(bridge.job(id, invocation.host())), "undo", id, invocation);
    }
}
