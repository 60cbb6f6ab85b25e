package dev.agentbridge.docs;

import static dev.agentbridge.testing.StandIn.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.cli.Cli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.testing.QueueUser;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.Screen;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The terminal of someone who follows one page. Its commands run in a real shell, so pipes, {@code cd} and variables
 * work. Starting a JVM for each would be slow, so the {@code agent-bridge} on its {@code PATH} is a script that leaves a
 * request for this class, which runs the command in the tests' JVM.
 */
final class ReadersShell implements AutoCloseable {
    static final Path RESOURCES = Path.of("src/test/resources/docs").toAbsolutePath();

    private final Sandbox sandbox = new Sandbox();
    private final SampleIds ids;
    private final Path scratch;
    private final String preamble;

    ReadersShell(Page page) throws IOException {
        ids = new SampleIds(page.name());
        scratch = Files.createDirectories(sandbox.open().root().resolve("scratch"));
        Path setUp = RESOURCES.resolve("pages/" + page.name() + ".sh");
        preamble = "RESOURCES=%s SCRATCH=%s BIN=%s\n. \"$RESOURCES/library.sh\"\n%s\n"
                .formatted(
                        quote(RESOURCES),
                        quote(scratch),
                        quote(sandbox.bin()),
                        Files.exists(setUp) ? ". " + quote(setUp) : "");
        String jar =
                sandbox.jarCommand(List.of()).stream().map(word -> quote(word)).collect(joining(" "));
        install("agent-bridge", "jar() { exec " + jar + " \"$@\"; }\nas_agent_bridge \"$@\"");
        install("cursor-agent", "as_agent cursor \"$@\"");
        install("claude", "as_agent claude \"$@\"");
        install("codex", "as_agent codex \"$@\"");
        install("npm", "check \"$@\"");
    }

    /** Makes the sample repository, and runs the page's {@code set_up}. */
    void setUp() throws IOException {
        prepare("make_shop; set_up");
    }

    /** Returns the lines that the command printed, with the paths and ids that a page shows. */
    List<String> run(String command) throws IOException {
        prepare("before " + quote(command));
        return ids.inOutput(shell("last_status\n" + ids.realIn(command) + "\necho $? > \"$SCRATCH/status\""))
                .replace(sandbox.home().toString(), "/home/you")
                .replace(sandbox.bin().toString(), "/usr/local/bin")
                .replace(sandbox.temp().toString(), "/tmp")
                .replace(dashed(sandbox.home()), "-home-you")
                .stripTrailing()
                .lines()
                .map(String::stripTrailing)
                .toList();
    }

    /** The regular expressions that the page's set-up gave to {@code varies}. */
    List<String> whatElseVaries() throws IOException {
        return Files.readAllLines(scratch.resolve("varies"));
    }

    @Override
    public void close() throws IOException {
        try (sandbox) {
            new QueueUser(sandbox).close();
            prepare("finish");
        }
    }

    /** Claude Code names a project's folder in this way. */
    private static String dashed(Path path) {
        return path.toString().replaceAll("[^A-Za-z0-9]", "-");
    }

    private void install(String name, String script) {
        sandbox.write(sandbox.bin().resolve(name), "#!/bin/sh\n" + preamble + script + "\n")
                .toFile()
                .setExecutable(true);
    }

    private void prepare(String script) throws IOException {
        assertThat(shell("set -e\n" + script + "\necho prepared"))
                .as("the output of: %s", script)
                .endsWith("prepared\n");
    }

    private String shell(String script) throws IOException {
        Path output = Files.createTempFile(scratch, "output", "");
        Process shell = sandbox.start(
                sandbox.command(List.of("sh", "-c", preamble + "restore_shell\n" + script + "\nsave_shell"))
                        .redirectErrorStream(true)
                        .redirectOutput(output.toFile()));
        shell.getOutputStream().close();
        while (true) {
            Waits.until(
                    "this ends: " + script,
                    () -> !shell.isAlive() || !requests().isEmpty());
            if (!shell.isAlive()) {
                return new String(Files.readAllBytes(output), UTF_8);
            }
            for (Path request : requests()) {
                serve(request);
            }
        }
    }

    private List<Path> requests() throws IOException {
        try (Stream<Path> files = Files.list(scratch)) {
            return files.filter(file -> Files.exists(file.resolve("ready"))).toList();
        }
    }

    /** See {@code as_agent_bridge} in {@code library.sh} for the other side. */
    private void serve(Path request) throws IOException {
        Files.delete(request.resolve("ready"));
        Map<String, String> variables = new HashMap<>();
        words(request.resolve("variables")).stream()
                .map(variable -> variable.split("=", 2))
                .forEach(pair -> variables.put(pair[0], pair[1]));
        List<String> words = words(request.resolve("words"));
        Environment environment = new Environment(variables, Path.of(words.get(0)));
        int exitCode;
        try (PrintStream out = new PrintStream(request.resolve("stdout").toFile(), UTF_8);
                PrintStream err = new PrintStream(request.resolve("stderr").toFile(), UTF_8);
                Wiring wiring = new Wiring(Wiring.VENDORS)) {
            Terminal terminal = new Terminal(
                    new ByteArrayInputStream(Files.readAllBytes(request.resolve("stdin"))),
                    out,
                    new Screen(Files.exists(request.resolve("together")) ? out : err),
                    false);
            exitCode = Cli.run(words.stream().skip(1).toArray(String[]::new), wiring.invocation(environment, terminal));
        }
        Files.writeString(request.resolve("exit-code"), exitCode + "\n");
    }

    private static List<String> words(Path file) throws IOException {
        List<String> words = List.of(Files.readString(file).split("\0", -1));
        return words.subList(0, words.size() - 1);
    }
}
