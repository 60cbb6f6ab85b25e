package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.StopSignal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.WorkspaceReport;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "apply", description = "Merge an isolated job's result into the workspace, all or nothing.")
public final class ApplyCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    public ApplyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        Cancellation cancellation = new Cancellation();
        Set<String> said = new HashSet<>();
        try (StopSignal stop = new StopSignal("INT")) {
            stop.onArrival(cancellation::cancel);
            WorkspaceReport report = bridge.apply(
                    bridge.job(id, invocation.host()),
                    step -> {
                        if (said.add(step)) {
                            invocation.terminal().err().println("> " + step);
                        }
                    },
                    cancellation);
            return OutcomePrinter.print(report, id, invocation);
        }
    }
}
