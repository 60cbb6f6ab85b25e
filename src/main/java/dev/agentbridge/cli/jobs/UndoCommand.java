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
            "Undo a job's changes.",
            "Default: the last write in this workspace.",
            "Edits that you made since are kept. What changed while one of the agent's commands ran counts as the job's, even if you saved it. On a terminal, undo asks before it deletes such a file, and `redo` brings back all that undo replaced.",
            "On any conflict nothing is written. If something can't be restored, undo names it and exits with 1."
        },
        footer = {"  agent-bridge undo --dry-run", "  agent-bridge undo", "  agent-bridge undo last src/api"})
public final class UndoCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Mixin
    private final UndoOptions options = new UndoOptions();

    @Option(names = "--all", description = "Also undo what someone else changed while the job ran, and ask nothing.")
    private boolean all;

    public UndoCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        return options.run(invocation, UndoRequest.of(null).withAll(all));
    }
}
