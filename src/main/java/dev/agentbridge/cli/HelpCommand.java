package dev.agentbridge.cli;

import dev.agentbridge.cli.terminal.WrongUsage;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = HelpCommand.NAME,
        description = "Show a command's options and examples.",
        footer = {"  agent-bridge help ask", "  agent-bridge help queue add"})
final class HelpCommand implements Callable<Integer> {
    static final String NAME = "help";

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(paramLabel = "COMMAND", description = "Default: the list of commands.")
    private List<String> words = List.of();

    @Override
    public Integer call() {
        CommandLine command = spec.root().commandLine();
        for (String word : words) {
            CommandLine inner = command.getSubcommands().get(word);
            if (inner == null) {
                throw new WrongUsage(Mistakes.unknownCommand(word, command.getCommandSpec(), List.of()));
            }
            command = inner;
        }
        command.usage(command.getOut(), command.getColorScheme());
        return ExitCode.OK;
    }
}
