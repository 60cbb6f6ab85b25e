package dev.agentbridge.cli;

import dev.agentbridge.cli.terminal.Invocation;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = CompletionCommand.NAME,
        description = "Print the completion script for bash and zsh, to load in your profile.",
        footer = {"  source <(agent-bridge completion)"})
final class CompletionCommand implements Callable<Integer> {
    private final Invocation invocation;

    static final String NAME = "completion";

    @Spec
    private CommandSpec spec = CommandSpec.create();

    CompletionCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        invocation.out().print(AutoComplete.bash(spec.root().name(), spec.root().commandLine()));
        return ExitCode.OK;
    }
}
