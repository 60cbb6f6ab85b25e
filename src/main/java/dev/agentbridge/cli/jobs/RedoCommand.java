package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.model.UndoRequest;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "redo",
        customSynopsis = "agent-bridge redo [ID] [--dry-run] [PATH...]",
        description = "Reverse an undo. Default: the last undo in this workspace.",
        footer = {"  agent-bridge redo", "  agent-bridge redo last src/api"})
public final class RedoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin
    private final UndoOptions options = new UndoOptions();

    public RedoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        return options.run(invocation, UndoRequest.of(null).withRedo(true));
    }
}
