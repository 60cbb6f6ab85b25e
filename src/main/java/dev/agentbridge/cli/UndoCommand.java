package dev.agentbridge.cli;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Undo;
import dev.agentbridge.text.Excerpts;
import java.io.PrintStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
        name = "undo",
        description = {
            "Take back a job's changes.",
            "Your later edits are kept where they merge cleanly. On any conflict nothing is written."
        })
final class UndoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "ID", description = "The job id, from its receipt or from `agent-bridge jobs`.")
    private String id = "";

    UndoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Undo undo = invocation.bridge().undo(id, new Cancellation());
        boolean failed = undo.status().isError();
        PrintStream stream = failed ? invocation.terminal().err() : invocation.out();
        stream.println(undo.message());
        undo.paths().forEach(path -> stream.println("  " + Excerpts.oneLine(path, 1000)));
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
    }
}
