package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.model.UndoRequest;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "undo",
        customSynopsis = "agent-bridge undo [ID] [--dry-run] [--all] [PATH...]",
        description = {
            "Take back a job's changes; without an id, the last write's here.",
            "Your own edits are kept. On any conflict nothing is written."
        })
public final class UndoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin
    private final UndoOptions options = new UndoOptions();

    @Option(names = "--all", description = "Also take back what someone else changed during the run.")
    private boolean all;

    public UndoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        return options.run(invocation, UndoRequest.of(null).withAll(all));
    }
}
