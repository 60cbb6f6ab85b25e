package dev.agentbridge.config;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Refusal;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * This process's variables, working directory and clocks. Reading a variable that has an invalid value throws a {@link
 * Refusal}.
 *
 * @param clock tells the time of day
 * @param steadyClock measures timeouts; see {@link Deadline#STEADY_CLOCK}
 */
public record Environment(
        Map<String, String> variables, Path workingDirectory, Clock clock, InstantSource steadyClock) {
    /** Java can name, read and pass on text outside ASCII only under a UTF-8 locale. */
    public static final String LOCALE_FIX = "Set LC_ALL=C.UTF-8, or start agent-bridge through its installed launcher.";

    /**
     * The prefix of the system properties that give a variable a default path. Windows uses them because it has no
     * launcher script to set the defaults.
     */
    public static final String DEFAULT_PROPERTY = "agentbridge.default.";

    /**
     * The prefix of the system properties that go with {@link #DEFAULT_PROPERTY}. Each lists the variables that switch
     * a default off when they are set.
     */
    public static final String UNLESS_PROPERTY = "agentbridge.unless.";

    private static final String STATE = ".agent-bridge";
    private static final Set<String> YES = Set.of("1", "true", "yes", "on");
    private static final Set<String> NO = Set.of("0", "false", "no", "off");

    public Environment(Map<String, String> variables, Path workingDirectory) {
        this(variables, workingDirectory, Clock.systemUTC(), Deadline.STEADY_CLOCK);
    }

    /**
     * Returns an environment with the defaults from the system properties added. The user's own values win, and a
     * default whose path no longer exists is left out.
     */
    public static Environment withDefaults(Map<String, String> variables, Path workingDirectory) {
        Map<String, String> given = new HashMap<>(variables);
        // A host may leave the placeholder of a variable that isn't set as it is.
        given.entrySet().removeIf(variable -> variable.getValue().equals(placeholderOf(variable.getKey())));
        Environment environment = new Environment(given, workingDirectory);
        for (String property : System.getProperties().stringPropertyNames()) {
            if (property.startsWith(DEFAULT_PROPERTY)) {
                String name = property.substring(DEFAULT_PROPERTY.length());
                String path = System.getProperty(property);
                boolean switchedOff = Stream.of(
                                System.getProperty(UNLESS_PROPERTY + name, "").split(",", -1))
                        .map(environment::get)
                        .anyMatch(Optional::isPresent);
                if (environment.get(name).isEmpty() && !switchedOff && new File(path).exists()) {
                    environment = environment.with(name, path);
                }
            }
        }
        return environment;
    }

    /** Returns the text in a server's entry that stands for the host's own value of a variable. */
    public static String placeholderOf(String name) {
        return "${env:" + name + "}";
    }

    /**
     * Returns a variable's value. A blank value counts as unset, and so does a {@code ${...}} that the host left
     * unexpanded.
     */
    public Optional<String> get(String name) {
        String value = variables.getOrDefault(name, "").strip();
        boolean unexpanded = value.contains("${") && value.contains("}");
        return value.isEmpty() || unexpanded ? Optional.empty() : Optional.of(value);
    }

    public boolean flag(String name, boolean fallback) {
        Optional<String> value = get(name);
        if (value.isEmpty()) {
            return fallback;
        }
        String word = value.get().toLowerCase(Locale.ROOT);
        if (!YES.contains(word) && !NO.contains(word)) {
            throw new Refusal(name + " is \"" + value.get() + "\". Set it to 1, true, yes, on, 0, false, no or off.");
        }
        return YES.contains(word);
    }

    public Optional<Integer> number(String name, int least, int most) {
        return get(name).map(value -> {
            if (!value.matches("-?[0-9]{1,10}") || Long.parseLong(value) < least || Long.parseLong(value) > most) {
                throw new Refusal(
                        name + " is \"" + value + "\". Set it to a whole number from " + least + " to " + most + ".");
            }
            return Integer.parseInt(value);
        });
    }

    /** Returns the entries of a variable that holds a comma-separated list. */
    public List<String> list(String name) {
        return Stream.of(get(name).orElse("").split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .distinct()
                .toList();
    }

    public Optional<Path> path(String name) {
        return get(name).map(value -> resolve(value, workingDirectory));
    }

    /** Reads a path as a user would type it: {@code ~} is the home directory, and a relative one starts at the base. */
    public Path resolve(String path, Path base) {
        try {
            if (path.equals("~") || path.startsWith("~/") || path.startsWith("~" + File.separator)) {
                return userHome().resolve("." + path.substring(1)).normalize();
            }
            // Git Bash writes C:/users as /c/users, and a URI as /c:/users.
            return base.resolve(OperatingSystem.WINDOWS ? path.replaceFirst("^/([A-Za-z]):?(/|$)", "$1:/") : path);
        } catch (InvalidPathException e) {
            throw unnameable(path);
        }
    }

    /**
     * Returns the real path of the working directory, or throws a {@link Refusal} if it isn't found. Under a locale
     * that isn't UTF-8, Java garbles a non-ASCII name into one that doesn't exist.
     */
    public Path requireWorkingDirectory() {
        return Folders.existing(workingDirectory)
                .orElseThrow(() -> new Refusal("Java can't find the working directory, " + workingDirectory
                        + ". Is its name outside ASCII? " + LOCALE_FIX));
    }

    /**
     * Returns the home directory. Like the hosts, we prefer {@code HOME}, or {@code USERPROFILE} on Windows, which
     * Java's own {@code user.home} ignores.
     */
    public Path userHome() {
        String home =
                get(OperatingSystem.WINDOWS ? "USERPROFILE" : "HOME").orElseGet(() -> System.getProperty("user.home"));
        try {
            return Path.of(home).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw unnameable(home);
        }
    }

    /**
     * Returns the temporary directory. It is {@code $TMPDIR} if that is set, which Java's own {@code java.io.tmpdir}
     * ignores.
     */
    public Path tempDirectory() {
        return path("TMPDIR")
                .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath());
    }

    /** Returns the directory in which we keep all of our files. */
    public Path stateDirectory() {
        // Release 0.1.0 used HOME on Windows too, and the rules and log that it stored there must not be lost.
        Optional<Path> earlier =
                OperatingSystem.WINDOWS ? path("HOME").map(home -> home.resolve(STATE)) : Optional.empty();
        return earlier.filter(Files::isDirectory).orElseGet(() -> userHome().resolve(STATE));
    }

    /** Returns a copy with this variable set, so that a command-line flag, for example, can override it. */
    public Environment with(String name, String value) {
        Map<String, String> changed = new HashMap<>(variables);
        changed.put(name, value);
        return new Environment(changed, workingDirectory, clock, steadyClock);
    }

    public Environment without(String name) {
        Map<String, String> changed = new HashMap<>(variables);
        changed.remove(name);
        return new Environment(changed, workingDirectory, clock, steadyClock);
    }

    /** Leaves the values out, since some are secrets. */
    @Override
    public String toString() {
        return "Environment" + variables.keySet();
    }

    private static Refusal unnameable(String path) {
        if (OperatingSystem.WINDOWS || path.chars().allMatch(c -> c < 128)) {
            return new Refusal("\"" + path + "\" is not a valid path.");
        }
        return new Refusal("Java can't name the path \"" + path + "\" under this locale. " + LOCALE_FIX);
    }
}
