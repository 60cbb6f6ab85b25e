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
            "Undo a job's changes. Default: the last write in this workspace.",
            "Your own edits are kept. On any conflict nothing is written."
        })
public final class UndoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin
    private final UndoOptions options = new UndoOptions();

    @Option(names = "--all", description = "Also undo what someone else changed while the job ran.")
    private boolean all;

    public UndoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        return options.run(invocation, UndoRequest.of(null).withAll(all));
    }
}
