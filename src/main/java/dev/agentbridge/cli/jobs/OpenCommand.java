package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.StopSignal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.OpenFolder;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.text.Excerpts;
import java.io.PrintStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "open",
        description = {
            "Print a folder in which a held result can be run, with its dependencies.",
            "What you edit there lands with it."
        },
        footer = {"  cd \"$(agent-bridge open last)\" && npm test"})
public final class OpenCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    public OpenCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Bridge bridge = invocation.bridge();
        Outcome job = bridge.jobWithChanges(id, invocation.host());
        Cancellation cancellation = new Cancellation();
        OpenFolder folder;
        try (StopSignal stop = new StopSignal("INT")) {
            stop.onArrival(cancellation::cancel);
            folder = bridge.heldResults().open(job, cancellation);
        }
        invocation.out().println(folder.path());
        PrintStream err = invocation.terminal().err();
        if (!folder.marked().isEmpty()) {
            err.println("The result collided with your files, so these have conflict markers there: "
                    + Excerpts.oneLine(String.join(", ", folder.marked()), 1000) + ".");
        }
        if (folder.isBehind()) {
            err.println(
                    "Your files have changed since this folder was made. To merge with them as they are now, delete "
                            + folder.top()
                            + " and open it again. That keeps your edits, except those to ignored files.");
        }
        err.println("What you edit there lands with it: agent-bridge apply " + job.jobId());
        OutcomePrinter.requireWritten(invocation.out());
        return ExitCode.OK;
    }
}
