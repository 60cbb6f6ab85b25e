package dev.agentbridge.workspace.git;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs the git program so that neither inherited variables nor configuration can make it run or change anything. */
public final class Git {
    public static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final int KILLED_BY_SIGINT = 130;

    /** The variables that hold the user's configuration or say where it is. Our own {@code -c} options outrank them. */
    private static final Pattern USERS_SETUP =
            Pattern.compile("GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|PARAMETERS|COUNT|(KEY|VALUE)_\\d+)|GIT_ATTR_NOSYSTEM");

    private static final List<String> SETTINGS =
            List.of("core.fsmonitor=", "core.hooksPath=/dev/null", "core.quotePath=false", "protocol.allow=never");

    private final Environment environment;
    private final ProcessRunner processes;
    private volatile @Nullable String version;

    public Git(Environment environment, ProcessRunner processes) {
        this.environment = environment;
        this.processes = processes;
    }

    /** For reading the user's repository. Their configuration applies, for its excludes and safe directories. */
    public Runner inRepository(Path repository, Path directory) throws IOException {
        Map<String, String> variables = variables();
        variables.put("GIT_WORK_TREE", repository.toString());
        Path above = repository.getParent();
        if (above != null) {
            variables.put("GIT_CEILING_DIRECTORIES", above.toString());
        }
        return withoutHooks(call(directory, variables));
    }

    /** For reading a directory as if it were a repository with nothing tracked. */
    public Runner overDirectory(Path store, Path directory) throws IOException {
        Map<String, String> variables = variables();
        variables.putAll(Map.of("GIT_DIR", store.toString(), "GIT_WORK_TREE", "."));
        return call(directory, variables);
    }

    /** For work on our own objects, where nobody's configuration or attributes apply. */
    public Runner inStore(Path store) throws IOException {
        Map<String, String> variables = variables();
        variables.keySet().removeIf(USERS_SETUP.asMatchPredicate());
        variables.putAll(Map.of(
                "GIT_DIR", store.toString(),
                "HOME", store.toString(),
                "XDG_CONFIG_HOME", store.toString(),
                "GIT_CONFIG_NOSYSTEM", "1",
                "GIT_ATTR_NOSYSTEM", "1"));
        return call(store, variables);
    }

    /** True if the index of the repository with this top has conflicts that nobody has resolved. */
    public boolean hasUnmergedFiles(Path top) throws IOException {
        return inRepository(top, top).attempt("ls-files", "--unmerged").stdout().length > 0;
    }

    /** Whether this is 2.32 or later. Earlier ones, told to collapse ignored directories, miss some ignored files. */
    public boolean canCollapseIgnored(Path anyDirectory) throws IOException {
        return minorVersion(anyDirectory) >= 32;
    }

    /** Returns the names of the hooks that are set in the configuration of the repository with this top. */
    public List<String> configuredHooks(Path top) throws IOException {
        return minorVersion(top) < ConfiguredHooks.FIRST_MINOR
                ? List.of()
                : ConfiguredHooks.names(inRepository(top, top));
    }

    private Runner withoutHooks(Runner git) throws IOException {
        return ConfiguredHooks.off(git, minorVersion(git.base().directory()));
    }

    /** Returns the second number of a version 2. A version that we can't place counts as a later one. */
    private int minorVersion(Path anyDirectory) throws IOException {
        String known = version;
        if (known == null) {
            known = call(anyDirectory, variables()).attempt("version").stdoutText();
            version = known;
        }
        Matcher number = Pattern.compile("git version ([12])\\.(\\d{1,3})").matcher(known);
        if (!number.lookingAt()) {
            return Integer.MAX_VALUE;
        }
        return number.group(1).equals("1") ? 0 : Integer.parseInt(number.group(2));
    }

    private Map<String, String> variables() {
        Map<String, String> variables = new HashMap<>(environment.variables());
        variables
                .keySet()
                .removeIf(name -> name.regionMatches(true, 0, "GIT_", 0, 4)
                        && !USERS_SETUP.matcher(name).matches());
        variables.putAll(Map.of("GIT_OPTIONAL_LOCKS", "0", "GIT_NO_LAZY_FETCH", "1", "GIT_ALLOW_PROTOCOL", ""));
        return variables;
    }

    private Runner call(Path directory, Map<String, String> variables) throws IOException {
        List<String> options = new ArrayList<>();
        SETTINGS.forEach(setting -> options.addAll(List.of("-c", setting)));
        Command base = GitProgram.require(environment, processes).command(directory, variables, options);
        return new Runner(processes, base, TIMEOUT);
    }

    /** A place to run git, with the options that go before the subcommand. */
    public record Runner(ProcessRunner processes, Command base, Duration timeout) {
        public Runner within(Duration limit) {
            return new Runner(processes, base, limit);
        }

        public Runner with(String... options) {
            return new Runner(processes, command(options), timeout);
        }

        public Runner withVariable(String name, String value) {
            Map<String, String> variables = new HashMap<>(base.environment());
            variables.put(name, value);
            return new Runner(processes, new Command(base.arguments(), base.directory(), variables), timeout);
        }

        /** For commands whose failure is an answer. */
        public Captured attempt(String... arguments) throws IOException {
            return execute(() -> processes.capture(command(arguments), new byte[0], timeout));
        }

        public Captured run(String... arguments) throws IOException {
            return checked(attempt(arguments));
        }

        public Captured feed(byte[] input, String... arguments) throws IOException {
            return checked(execute(() -> processes.capture(command(arguments), input, timeout)));
        }

        /** Sends the output to an owner-only file. */
        public void runTo(Path file, String... arguments) throws IOException {
            PrivateFiles.open(file, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)
                    .close();
            checked(execute(() -> processes.captureTo(file, command(arguments), new byte[0], timeout)));
        }

        private Command command(String... arguments) {
            List<String> all = new ArrayList<>(base.arguments());
            all.addAll(List.of(arguments));
            return new Command(all, base.directory(), base.environment());
        }

        /** The Ctrl-C that cancels a job in a terminal reaches git too, and must not cost the job its diff. */
        private Captured execute(IoTask<Captured> git) throws IOException {
            Captured first = git.run();
            Captured result = first.exitCode() == KILLED_BY_SIGINT && !first.timedOut() ? git.run() : first;
            if (result.timedOut()) {
                throw new IOException("git took more than " + Excerpts.duration(timeout));
            }
            return result;
        }

        private static Captured checked(Captured result) throws IOException {
            if (!result.succeeded()) {
                throw new IOException(
                        "git exited with " + result.exitCode() + " (" + Excerpts.oneLine(result.stderr(), 300) + ")");
            }
            return result;
        }
    }
}
