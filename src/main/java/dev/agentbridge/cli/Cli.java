package dev.agentbridge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.cli.jobs.ApplyCommand;
import dev.agentbridge.cli.jobs.AskCommand;
import dev.agentbridge.cli.jobs.CancelCommand;
import dev.agentbridge.cli.jobs.DiscardCommand;
import dev.agentbridge.cli.jobs.HandOffCommand;
import dev.agentbridge.cli.jobs.JobsCommand;
import dev.agentbridge.cli.jobs.OpenCommand;
import dev.agentbridge.cli.jobs.QueueCommand;
import dev.agentbridge.cli.jobs.QueueWorkerCommand;
import dev.agentbridge.cli.jobs.RedoCommand;
import dev.agentbridge.cli.jobs.ReviewCommand;
import dev.agentbridge.cli.jobs.SteerCommand;
import dev.agentbridge.cli.jobs.UndoCommand;
import dev.agentbridge.cli.jobs.WorkerCommand;
import dev.agentbridge.cli.plugin.PluginCommand;
import dev.agentbridge.cli.setup.DoctorCommand;
import dev.agentbridge.cli.setup.InitCommand;
import dev.agentbridge.cli.setup.InstallCommand;
import dev.agentbridge.cli.setup.UninstallCommand;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Style;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.cli.usage.ModelsCommand;
import dev.agentbridge.cli.usage.StatsCommand;
import dev.agentbridge.cli.usage.StatusCommand;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.queue.WorkerProcess;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Screen;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;

/** Parses the command line and runs one command. */
public final class Cli {
    private Cli() {}

    /** Runs a command, and returns the exit code: 0 for success, 1 if the job or check failed, 2 for wrong usage. */
    public static int run(String[] arguments, Invocation invocation) {

        if (arguments.length > 0 && arguments[0].equals("ask")) {
            WarmUp.start();
        }
        return parser(arguments, invocation).execute(arguments);
    }

    /** Returns a parser that knows at least the commands that these arguments need. */
    static CommandLine parser(String[] arguments, Invocation invocation) {
        Terminal terminal = invocation.terminal();
        CommandLine commandLine = new CommandLine(new RootCommand(invocation));
        addHelp(commandLine);
        List<Callable<Integer>> commands = List.of(
                new AskCommand(invocation),
                new ReviewCommand(invocation),
                new HandOffCommand(invocation),
                new QueueCommand(invocation),
                new StatusCommand(invocation),
                new JobsCommand(invocation),
                new SteerCommand(invocation),
                new CancelCommand(invocation),
                new UndoCommand(invocation),
                new RedoCommand(invocation),
                new OpenCommand(invocation),
                new ApplyCommand(invocation),
                new DiscardCommand(invocation),
                new ModelsCommand(invocation),
                new StatsCommand(invocation),
                new InstallCommand(invocation),
                new UninstallCommand(invocation),
                new InitCommand(invocation),
                new DoctorCommand(invocation),
                new CompletionCommand(invocation),
                new AcpCommand(invocation),
                new ProxyCommand(invocation),
                new HelpCommand(),
                new PluginCommand(invocation),
                new WorkerCommand(invocation),
                new QueueWorkerCommand(invocation));
        needed(commands, arguments).forEach(commandLine::addSubcommand);
        commandLine.getSubcommands().values().forEach(Cli::describe);
        nameAgentsInExamples(commandLine, invocation.agentNames());
        return commandLine
                .setOut(new PrintWriter(Screen.behind(terminal.out()), true, UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, UTF_8))
                .setColorScheme(Help.defaultColorScheme(Style.of(invocation).coloured() ? Help.Ansi.ON : Help.Ansi.OFF))
                // A task may start with "@" or "-h", and must not be taken for a file of arguments or for options.
                .setExpandAtFiles(false)
                .setPosixClusteredShortOptionsAllowed(false)
                .setExecutionStrategy(Cli::execute)
                .setParameterExceptionHandler((mistake, same) ->
                        wrongUsage(mistake.getCommandLine(), Mistakes.describe(mistake, invocation.agentNames())))
                .setExecutionExceptionHandler(Cli::failed);
    }

    /**
     * Returns the commands to register. Reading a command's annotations takes time, so we register them all only for
     * help, completion and an unknown command.
     */
    private static List<Callable<Integer>> needed(List<Callable<Integer>> commands, String[] arguments) {
        List<Callable<Integer>> named = commands.stream()
                .filter(command -> arguments.length > 0 && name(command).equals(arguments[0]))
                .toList();
        if (List.of(arguments).equals(List.of("--version"))) {
            return List.of();
        }
        return named.isEmpty() || arguments[0].equals(CompletionCommand.NAME) || arguments[0].equals(HelpCommand.NAME)
                ? commands
                : named;
    }

    /**
     * Guesses a command's name from its class, to avoid reading the annotation. A wrong guess only makes that command
     * start more slowly.
     */
    private static String name(Object command) {
        return command instanceof QueueWorkerCommand
                ? WorkerProcess.COMMAND
                : command.getClass().getSimpleName().replace("Command", "").toLowerCase(Locale.ROOT);
    }

    private static void describe(CommandLine command) {
        Model.CommandSpec spec = command.getCommandSpec();
        spec.usageMessage().sortOptions(false).abbreviateSynopsis(true).longOptionsMaxWidth(24);
        if (spec.usageMessage().footer().length > 0) {
            spec.usageMessage().footerHeading("%nExamples:%n");
        }
        addHelp(command);
        command.setUnmatchedOptionsArePositionalParams(
                spec.userObject() instanceof AskCommand || QueueCommand.takesText(spec.userObject()));
        if (spec.userObject() instanceof QueueCommand queue) {
            queue.subcommands().forEach(command::addSubcommand);
            command.getSubcommands().values().forEach(Cli::describe);
        }
    }

    /** The command line knows no vendor, so its examples say {@code {agent1}} for the first agent, and so on. */
    private static void nameAgentsInExamples(CommandLine command, List<String> agents) {
        Model.UsageMessageSpec usage = command.getCommandSpec().usageMessage();
        String[] examples = usage.footer();
        for (int line = 0; line < examples.length; line++) {
            for (int agent = 0; agent < agents.size(); agent++) {
                examples[line] = examples[line].replace("{agent" + (agent + 1) + "}", agents.get(agent));
            }
        }
        usage.footer(examples);
        for (CommandLine subcommand : command.getSubcommands().values()) {
            nameAgentsInExamples(subcommand, agents);
        }
    }

    private static void addHelp(CommandLine command) {
        Model.OptionSpec help = Model.OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Show this help.")
                .build();
        command.getCommandSpec().addOption(help);
    }

    private static int execute(ParseResult parsed) {
        // If the locale is not UTF-8, the JVM has already replaced the characters that it could not decode.
        if (!"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
                && parsed.originalArgs().stream().anyMatch(word -> word.contains("\uFFFD"))) {
            parsed.commandSpec()
                    .commandLine()
                    .getErr()
                    .println("Java can't read non-ASCII arguments under this locale. " + Environment.LOCALE_FIX);
            return ExitCode.SOFTWARE;
        }
        return new RunLast().execute(parsed);
    }

    private static int wrongUsage(CommandLine command, String mistake) {
        command.getErr().println(mistake);
        // Someone who mistyped the name of a command needs the list of commands, and not the help of `help`.
        String name = command.getCommand() instanceof HelpCommand
                ? command.getParent().getCommandName()
                : command.getCommandSpec().qualifiedName();
        command.getErr().println("See `" + name + " --help`.");
        return ExitCode.USAGE;
    }

    private static int failed(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (failure instanceof WrongUsage) {
            return wrongUsage(command, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof Refusal refusal) {
            String message = Vocabulary.FLAGS.of(refusal.getMessage());
            if (refusal.reason() == Refusal.Reason.MISUSE) {
                return wrongUsage(command, message);
            }
            command.getErr().println(message);
        } else if (failure instanceof IOException cause) {
            command.getErr()
                    .println("`" + command.getCommandSpec().qualifiedName() + "` failed: " + IoErrors.describe(cause));
        } else {
            throw failure;
        }
        return ExitCode.SOFTWARE;
    }
}
