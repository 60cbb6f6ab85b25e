package dev.agentbridge.cli.terminal;

import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A mistake on the command line. It is printed with a pointer to the command's help, and the exit code is 2. */
public final class WrongUsage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public WrongUsage(String message) {
        super(message);
    }

    public static void unless(boolean isRight, String mistake) {
        if (!isRight) {
            throw new WrongUsage(mistake);
        }
    }

    /** Requires one of these names. {@code place} says where the user typed it, such as {@code --from}. */
    public static void unlessOneOf(String place, String typed, List<String> names) {
        if (!names.contains(typed)) {
            throw new WrongUsage(place + " must be " + Excerpts.listed(names, "or") + ", not " + Spelling.quoted(typed)
                    + "." + Spelling.suggestion(typed, names));
        }
    }

    /** Reads {@code AGENT@ACCOUNT:MODEL}, and requires that its agent is one of these or {@code auto}. */
    public static Target unlessAgent(String place, String typed, List<String> agents) {
        Target target = Target.parse(typed);
        List<String> names = new ArrayList<>(agents);
        names.add(Target.AUTO);
        unlessOneOf(place, target.agent(), names);
        unless(
                !target.isAuto() || (target.account() == null && target.model() == null),
                "auto takes no account or model, since those belong to one agent. Name the agent instead.");
        return target;
    }

    public static WrongUsage unknownOption(String typed, CommandSpec command) {
        List<String> options = optionsOf(command);
        // The tools have a mode, and the option with the nearest spelling, --model, would be the wrong advice.
        boolean meansWrite = typed.matches("-w|--mode(=.*)?") && options.contains("--write");
        return new WrongUsage("Unknown option: " + Spelling.quoted(typed) + "."
                + (meansWrite ? " To allow edits, pass --write." : Spelling.suggestion(typed, options)));
    }

    /** Returns the name under which the help lists each option, and its {@code --no-} form if it has one. */
    public static List<String> optionsOf(CommandSpec command) {
        List<String> names = new ArrayList<>();
        for (OptionSpec option : command.options()) {
            String name = option.names()[0].startsWith("--") ? option.names()[0] : option.longestName();
            if (!option.hidden()) {
                names.add(name);
            }
            if (option.negatable()) {
                names.add("--no-" + name.substring(2));
            }
        }
        return names;
    }
}
