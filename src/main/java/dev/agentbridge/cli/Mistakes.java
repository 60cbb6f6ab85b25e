package dev.agentbridge.cli;

import dev.agentbridge.cli.jobs.AskCommand;
import dev.agentbridge.cli.jobs.QueueCommand;
import dev.agentbridge.cli.terminal.Spelling;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.model.Target;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Words the mistakes that picocli finds, since its own messages speak of indexes and Java's types. A converter
 * of ours throws with a description of what its option takes, such as "a date". */
final class Mistakes {
    private static final Set<Class<?>> WHOLE_NUMBERS = Set.of(int.class, Integer.class, Long.class);

    private Mistakes() {}

    static String describe(ParameterException mistake, List<String> agents) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        if (mistake instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            return unmatched(unmatched.getUnmatched().get(0), command, agents);
        }
        if (mistake instanceof MissingParameterException missing) {
            if (missing.getMissing().get(0).isPositional() && hasOnlyATask(command, agents)) {
                return "AGENT is missing. Name one before the task, as in `agent-bridge ask " + agents.get(0)
                        + " TASK`.";
            }
            return missing.getMissing().get(0) instanceof OptionSpec option
                    ? option.names()[0] + " needs a value: " + option.paramLabel() + "."
                    : missing.getMissing().get(0).paramLabel() + " is missing. "
                            + String.join(" ", missing.getMissing().get(0).description());
        }
        if (mistake instanceof OverwrittenOptionException twice
                && twice.getOverwritten() instanceof OptionSpec option) {
            return option.names()[0] + " can be given only once.";
        }
        if (mistake.getArgSpec() instanceof OptionSpec option && mistake.getValue() != null) {
            String typed = Spelling.quoted(mistake.getValue());
            if (WHOLE_NUMBERS.contains(option.type()) || option.type() == BigDecimal.class) {
                return option.names()[0] + " takes a " + (option.type() == BigDecimal.class ? "" : "whole ")
                        + "number, not " + typed + ".";
            }
            if (option.converters().length > 0 && mistake.getCause() instanceof TypeConversionException wanted) {
                return option.names()[0] + " takes " + wanted.getMessage() + ", not " + typed + ".";
            }
            if (option.typeInfo().isBoolean()) {
                return option.names()[0] + " takes no value, so leave out " + typed + ".";
            }
        }
        return String.valueOf(mistake.getMessage());
    }

    /** True if {@code ask} got one word, and that is nothing like an agent's name. */
    private static boolean hasOnlyATask(CommandSpec command, List<String> agents) {
        return command.userObject() instanceof AskCommand
                && command.positionalParameters().get(0).stringValues().stream()
                        .map(Target::parse)
                        .anyMatch(typed -> !typed.isAuto()
                                && Spelling.nearest(typed.agent(), agents).isEmpty());
    }

    /** Besides a misspelt command, this knows a left-out {@code ask} or {@code queue}, and an option without its dashes. */
    static String unknownCommand(String typed, CommandSpec parent, List<String> agents) {
        List<String> names = new ArrayList<>();
        List<String> whole = new ArrayList<>();
        for (Map.Entry<String, CommandLine> command : parent.subcommands().entrySet()) {
            if (!command.getValue().getCommandSpec().usageMessage().hidden()) {
                names.add(command.getKey());
            }
            if (command.getValue().getSubcommands().containsKey(typed)) {
                whole.add(command.getKey() + " " + typed);
            }
        }
        if (parent.parent() == null && agents.contains(typed)) {
            whole.add("ask " + typed);
        }
        names.addAll(WrongUsage.optionsOf(parent));

        List<String> meant = whole.isEmpty() ? Spelling.nearest(typed, names) : whole;
        String unknown = "Unknown command: " + Spelling.quoted(typed) + ".";
        if (meant.isEmpty() && parent.userObject() instanceof QueueCommand) {
            return unknown
                    + " To see the tasks, run `agent-bridge queue`. To add one, run `agent-bridge queue add TASK`.";
        }
        if (parent.parent() == null && typed.strip().contains(" ")) {
            return unknown + " To give an agent a task, run `agent-bridge ask AGENT TASK`.";
        }
        return unknown
                + Spelling.asQuestion(meant.stream()
                        .map(name -> "`" + parent.qualifiedName() + " " + name + "`")
                        .toList());
    }

    /** Only the first word is named, because the next may be the secret value of a misspelt option. */
    private static String unmatched(String word, CommandSpec command, List<String> agents) {
        if (word.startsWith("-") && word.length() > 1) {
            return String.valueOf(WrongUsage.unknownOption(word, command).getMessage());
        }
        if (!command.subcommands().isEmpty()) {
            return unknownCommand(word, command, agents);
        }
        String option = Spelling.suggestion(word, WrongUsage.optionsOf(command));
        return "Unexpected argument: " + Spelling.quoted(word) + "."
                + (option.isEmpty() && !command.positionalParameters().isEmpty()
                        ? " Put an argument that has spaces in quotes."
                        : option);
    }
}
