package dev.agentbridge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.cli.Commands;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A temporary home, a workspace and a cleared environment for one test. Register it with {@code @RegisterExtension}.
 * The CLI variables start out naming a missing file, so a test can never reach the user's real ones.
 */
public final class Sandbox implements BeforeEachCallback, AfterEachCallback, AutoCloseable {
    public static final Path JAR = Path.of("target/bridge.jar").toAbsolutePath();
    public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    /**
     * Most runs last a second, and would spend a quarter of it compiling code that they hardly use again. The last three
     * flags are among those that the launcher gives to a short command.
     */
    private static final List<String> SHORT_RUN = List.of(
            "-XX:-Inline",
            "-XX:CompileThresholdScaling=3",
            "-Djava.locale.providers=SPI",
            "-XX:-BytecodeVerificationRemote",
            "-Dpicocli.converters.excludes=java.sql.*,java.time.*");

    private final String homeName;
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final List<Process> started = new CopyOnWriteArrayList<>();
    private final List<ServerHere> serversHere = new CopyOnWriteArrayList<>();
    private final List<ProcessRunner> runners = new CopyOnWriteArrayList<>();
    private final Map<Environment, ProcessRunner> sharedRunners = new ConcurrentHashMap<>();
    private Path root;

    public Sandbox() {
        this("home");
    }

    public Sandbox(String homeName) {
        this.homeName = homeName;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        open();
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        close();
    }

    /** For use outside JUnit's life cycle. */
    public Sandbox open() throws IOException {
        root = Files.createTempDirectory("agent-bridge-test").toRealPath();
        for (Path directory : List.of(home(), workspace(), bin(), temp())) {
            Files.createDirectories(directory);
        }
        variables.clear();
        set("HOME", home());
        set("TMPDIR", temp());
        set("PATH", bin() + ":/usr/bin:/bin");
        set("LC_ALL", "C.UTF-8");
        set("CURSOR_AGENT_BIN", bin().resolve("cursor-agent"));
        set("CLAUDE_CLI_PATH", bin().resolve("claude"));
        set("CODEX_CLI_PATH", bin().resolve("codex"));
        return this;
    }

    @Override
    public void close() throws IOException {
        for (ServerHere server : serversHere) {
            server.close();
        }
        serversHere.clear();
        runners.forEach(ProcessRunner::close);
        runners.clear();
        sharedRunners.clear();
        for (Process process : started) {
            // Listing descendants reads the whole process table, and a process that has ended has none.
            List<ProcessHandle> descendants =
                    process.isAlive() ? process.descendants().toList() : List.of();
            process.destroyForcibly().onExit().join();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        started.clear();
        // A process that was just killed may still finish one write.
        Waits.until("the sandbox is removed", () -> {
            PrivateFiles.deleteTree(root);
            return true;
        });
    }

    public Path root() {
        return root;
    }

    public Path home() {
        return root.resolve(homeName);
    }

    public Path state() {
        return home().resolve(".agent-bridge");
    }

    /** The directory that programs start in. */
    public Path workspace() {
        return root.resolve("workspace");
    }

    public Path bin() {
        return root.resolve("bin");
    }

    public Path temp() {
        return root.resolve("tmp");
    }

    public Sandbox set(String name, Object value) {
        variables.put(name, value.toString());
        return this;
    }

    public Sandbox unset(String name) {
        variables.remove(name);
        return this;
    }

    public Environment environment() {
        return new Environment(Map.copyOf(variables), workspace());
    }

    /** The runner for the present variables. It is shared, since each new one starts two programs of its own. */
    public ProcessRunner processes() {
        return sharedRunners.computeIfAbsent(environment(), present -> closeAfterTest(new ProcessRunner(present)));
    }

    /**
     * A runner that stays open keeps its watchdog process until the JVM exits. Thousands of those slow down every later
     * start of a program, and every look at the process table.
     */
    public ProcessRunner closeAfterTest(ProcessRunner runner) {
        runners.add(runner);
        return runner;
    }

    /** Most of an install's time goes into the class archive. Without {@code mkfifo}, it warns and makes none. */
    public Sandbox withoutClassArchive() {
        write(bin().resolve("mkfifo"), "#!/bin/sh\nexit 1\n").toFile().setExecutable(true);
        return this;
    }

    /**
     * Installs the jar. After {@link #withoutClassArchive}, the launcher gets the archive that all tests share, and the
     * flags for a short run. The installed jar and archive are then links to the build's own, so a test must delete
     * them before it writes there.
     */
    public Finished install(String... flags) {
        Finished install = runJar(Stream.concat(Stream.of("install", "--no-self-test"), Stream.of(flags))
                .toArray(String[]::new));
        assertThat(install.exitCode()).as("%s", install).isZero();
        try {
            if (SharedClassArchive.lendTo(new Layout(environment()))) {
                variables.putIfAbsent("AGENT_BRIDGE_JAVA_OPTS", String.join(" ", SHORT_RUN));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return install;
    }

    /** Installs a stand-in for Cursor's CLI that runs this shell script. */
    public StandIn cursor(String script) {
        return standIn("cursor-agent", script);
    }

    public StandIn claude(String script) {
        return standIn("claude", script);
    }

    public StandIn standIn(String name, String script) {
        return new StandIn(bin().resolve(name), root.resolve("calls").resolve(name), script);
    }

    /** Writes a file, with its directories. A relative path starts at the workspace. */
    public Path write(Object path, String content) {
        try {
            Path file = workspace().resolve(path.toString());
            Files.createDirectories(file.getParent());
            return Files.writeString(file, content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs git in the workspace and returns what it printed. */
    public String git(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"));
        command.addAll(List.of(arguments));
        Finished git = run(command(command), "");
        assertThat(git.exitCode()).as(git.stderr()).isZero();
        return git.stdout();
    }

    /** Makes the workspace a repository with its present files committed. */
    public void commitAll() {
        git("init", "-q");
        git("add", "-A");
        git("commit", "-q", "--allow-empty", "-m", "Start");
    }

    /** The command line that starts the built jar. It is tuned for a short run, unless the flags size the heap. */
    public List<String> jarCommand(List<String> jvmFlags, String... arguments) {
        List<String> flags = new ArrayList<>(SharedClassArchive.flags());
        // A test that cares about the heap passes much data, which needs well compiled code.
        if (jvmFlags.stream().noneMatch(flag -> flag.startsWith("-Xm"))) {
            flags.addAll(SHORT_RUN);
        }
        flags.addAll(jvmFlags);
        return unsharedJarCommand(flags, arguments);
    }

    /** The same without the {@link SharedClassArchive}, for the runs that make it. */
    List<String> unsharedJarCommand(List<String> jvmFlags, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                JAVA.toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:CICompilerCount=1",
                "-Dsun.reflect.inflationThreshold=1000",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xshare:auto",
                "-Duser.home=" + home(),
                "-Djava.io.tmpdir=" + temp()));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", JAR.toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    public ProcessBuilder jar(String... arguments) {
        return command(jarCommand(List.of(), arguments));
    }

    /** Any program, in the workspace and with the sandbox's variables alone. */
    public ProcessBuilder command(List<String> command) {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(workspace().toFile());
        builder.environment().clear();
        builder.environment().putAll(variables);
        return builder;
    }

    /** Starts a process that the sandbox ends with the test. */
    public Process start(ProcessBuilder builder) {
        try {
            Process process = builder.start();
            started.add(process);
            return process;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ServerHere serveHere() {
        ServerHere server = new ServerHere(environment());
        serversHere.add(server);
        return server;
    }

    public Finished runJar(String... arguments) {
        return run(jar(arguments), "");
    }

    /**
     * Runs a command in this JVM, at a fraction of the cost of starting one. It suits a test of what the command does.
     * Use {@link #runJar} where the process matters, or where all of stderr does, since logged warnings don't show here.
     */
    public Finished runHere(String... arguments) {
        return Commands.run(this, arguments);
    }

    /** Gives the workspace's repository the name and e-mail address without which the product makes no commit. */
    public void nameGitUser() {
        git("config", "user.name", "Test");
        git("config", "user.email", "test@example.invalid");
    }

    public Finished run(ProcessBuilder builder, String stdin) {
        try {
            Path in = Files.writeString(Files.createTempFile(root, "stdin", ""), stdin);
            Path out = Files.createTempFile(root, "stdout", "");
            Path err = Files.createTempFile(root, "stderr", "");
            Process process = start(builder.redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile()));
            assertThat(process.waitFor(3, TimeUnit.MINUTES))
                    .as("%s ends", builder.command())
                    .isTrue();
            return new Finished(
                    process.exitValue(),
                    new String(Files.readAllBytes(out), UTF_8),
                    new String(Files.readAllBytes(err), UTF_8));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The rows of the log so far. */
    public List<JsonNode> logRows() {
        try {
            Path log = state().resolve("log.jsonl");
            return Files.exists(log)
                    ? Files.readAllLines(log).stream().map(Jsons::parse).toList()
                    : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public record Finished(int exitCode, String stdout, String stderr) {}
}
