package dev.agentbridge.core.handoff;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Collects a plan's checks into one shell command, each with the folder and the variables that the commands before it
 * have set. A check in the wrong folder could pass on the wrong code, so where those are in doubt it is left out.
 */
final class CheckScript {
    private static final int MOST_COMMANDS = 5;

    /** Matches a command that changes what the later ones of the same shell do. */
    private static final Pattern CHANGES_SHELL = Pattern.compile(
            "(?:cd|pushd|\\.|unset|workon) \\S.*|popd|export \\w+=.*|(?:nvm use|conda activate).*|[A-Z_]+=\\S*");

    private static final Pattern GOES_BACK = Pattern.compile("cd (?:-|\\.\\.(?:/.*)?)");

    private final Set<String> checks = new LinkedHashSet<>();

    /** The commands, such as {@code cd web} or {@code export CI=1}, that set things up for every later command. */
    private final List<String> standing = new ArrayList<>();

    /**
     * Such commands that were part of the last one, as in {@code cd web && npm test}. They may be meant for that one
     * alone.
     */
    private List<String> lingering = List.of();

    private boolean hasRunInFolder;
    private boolean inDoubt;

    /** Returns the command, which fails as soon as one of the checks does. */
    Optional<String> command() {
        return checks.stream()
                .limit(MOST_COMMANDS)
                .map(check -> check.contains("&&") && checks.size() > 1 ? "(" + check + ")" : check)
                .reduce((first, second) -> first + " && " + second);
    }

    /** The next command starts in the project's folder again. */
    void startAfresh() {
        standing.clear();
        lingering = List.of();
        hasRunInFolder = false;
        inDoubt = false;
    }

    /** Reads a command that the plan names but doesn't ask for. */
    void passOver(String command) {
        inDoubt |= stepsOf(command).stream().allMatch(CHANGES_SHELL.asMatchPredicate());
    }

    /** Reads a command that the plan asks for. The lines of a code block share a shell, and those of a list don't. */
    void read(String command, boolean sharesShell) {
        List<String> steps = stepsOf(command);
        boolean changesFolder = steps.get(0).startsWith("cd ");
        boolean goesBack = GOES_BACK.matcher(steps.get(0)).matches();
        if (goesBack || (sharesShell && !changesFolder)) {
            standing.addAll(lingering);
        }
        // Plans often enter a second folder without leaving the first, so nobody can tell where that one starts.
        inDoubt |= changesFolder && !goesBack && hasRunInFolder;
        inDoubt |= steps.stream()
                .filter(CHANGES_SHELL.asMatchPredicate())
                .anyMatch(step -> !CheckCommands.isPreparation(step));
        if (!inDoubt && CheckCommands.isCheck(command)) {
            checks.add(String.join(
                    " && ", Stream.concat(standing.stream(), Stream.of(command)).toList()));
        }
        List<String> preparations =
                steps.stream().filter(CheckCommands::isPreparation).toList();
        if (preparations.size() == steps.size()) {
            standing.addAll(preparations);
            lingering = List.of();
            hasRunInFolder &= !changesFolder;
        } else {
            lingering = preparations;
            hasRunInFolder = standing.stream().anyMatch(step -> step.startsWith("cd "));
        }
    }

    private static List<String> stepsOf(String command) {
        return List.of(command.split(" *(?:&&|;) *", -1));
    }
}
