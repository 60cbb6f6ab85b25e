package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.process.SeenProcess.Start;
import dev.agentbridge.secret.Redaction;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the command that starts one process again from the user's own shell. It gives none rather than one that
 * would not work.
 *
 * @param given the variables with which the run began
 */
record RestartCommand(Start start, TypedLines typed, Map<String, String> given) {
    /** A command is never cut, so a longer one is left out. */
    static final int MOST_CHARS = 1000;

    /** npm's title has the words of its command line, without its own options and without the {@code --} after them. */
    private static final Pattern NPM_TITLE =
            Pattern.compile("(npm (?:run(?:-script)? \\S+|start|test|exec))(?: (.+))?");

    /** The shell sets these by itself, and {@link #program} stands in for the {@code PATH}. */
    static final Set<String> SHELLS_OWN = Set.of("PATH", "PWD", "OLDPWD", "SHLVL", "_");

    /** Returns the command, if one can be given. {@code child} is how the process's first child was started, if that is known. */
    Optional<ShellCommand> find(@Nullable Start child) {
        try {
            Matcher npm = NPM_TITLE.matcher(start.words().get(0));
            return npm.matches() ? ofNpm(npm, child) : of(start.words(), directoryAtStart());
        } catch (InvalidPathException | Refusal unnameable) {
            return Optional.empty();
        }
    }

    /** The script runs in its package's folder, which makes up for options such as {@code --prefix}. */
    private Optional<ShellCommand> ofNpm(Matcher title, @Nullable Start script) {
        if (script == null) {
            return Optional.empty();
        }
        List<String> words = new ArrayList<>(List.of(title.group(1).split(" ", -1)));
        if (title.group(2) != null) {
            // npm quotes an argument for the script if it has a space, and the title no longer shows where that one
            // ends.
            if (script.words().stream().anyMatch(word -> word.contains("'"))) {
                return Optional.empty();
            }
            words.add("--");
            words.addAll(List.of(title.group(2).split(" ", -1)));
        }
        return of(words, Path.of(script.directory()));
    }

    private Optional<ShellCommand> of(List<String> words, Path directory) {
        List<String> variables = variables();
        String all = directory + " " + String.join(" ", variables) + " " + String.join(" ", words);
        boolean readsItsScriptFromStdin = words.size() > 1 && words.get(1).equals("-");
        if (all.length() > MOST_CHARS
                || all.contains("\uFFFD")
                || readsItsScriptFromStdin
                || !Files.isDirectory(directory)) {
            return Optional.empty();
        }
        return program(words.get(0), directory)
                .map(program -> new ShellCommand(
                        directory.toString(),
                        variables,
                        Stream.concat(
                                        Stream.of(program),
                                        typed.withoutFilledIn(words, directory.toString()).stream()
                                                .skip(1))
                                .toList()));
    }

    /**
     * Returns the program's name, or its path where the user's {@code PATH} would find another, as outside a virtual
     * environment. It is empty if there is no such program, which means that the process has given itself a title.
     */
    private Optional<String> program(String name, Path directory) {
        Optional<Path> users = Executables.find(name, new Environment(given, directory));
        Optional<Path> own = start.variables().containsKey("PATH")
                ? Executables.find(name, new Environment(start.variables(), directory))
                : users;
        return own.filter(Files::isExecutable).map(path -> own.equals(users) ? name : path.toString());
    }

    /**
     * A program may move once it has started, as a daemon or {@code make -C} does. {@code PWD} has where it began, but is
     * stale if no shell started it. So that is used only where it fits the arguments better.
     */
    private Path directoryAtStart() {
        Path now = Path.of(start.directory());
        Path earlier = Path.of(start.variables().getOrDefault("PWD", start.directory()));
        return earlier.isAbsolute() && (now.getParent() == null || namedFilesIn(earlier) > namedFilesIn(now))
                ? earlier
                : now;
    }

    private long namedFilesIn(Path directory) {
        return start.words().stream()
                .filter(word -> Files.exists(directory.resolve(word)))
                .count();
    }

    /**
     * Returns the variables that the run's commands set for the process. The CLI and the shell's profile set many more,
     * which the user doesn't need. A value that the shell filled in may come from any file, so it is hidden.
     */
    private List<String> variables() {
        List<String> settings = new ArrayList<>();
        new TreeMap<>(start.variables()).forEach((name, value) -> {
            if (!SHELLS_OWN.contains(name) && !value.equals(given.get(name)) && typed.assign(name, value)) {
                settings.add(name + "=" + (typed.mayPutSecretIn(name, value) ? Redaction.HIDDEN : value));
            }
        });
        return settings;
    }
}
