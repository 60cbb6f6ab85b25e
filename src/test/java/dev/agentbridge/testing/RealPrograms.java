package dev.agentbridge.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The programs that the {@code interop} profile installs from npm under {@code target/}. */
public final class RealPrograms {
    public static final Path NPM = Path.of("target/npm").toAbsolutePath();
    public static final Path CLAUDE = NPM.resolve("node_modules/.bin/claude");
    public static final Path CODEX = NPM.resolve("node_modules/.bin/codex");
    public static final Path OLD_CODEX = NPM.resolveSibling("npm-old/node_modules/.bin/codex");
    public static final Path OLD_CLAUDE = NPM.resolveSibling("npm-old/node_modules/.bin/claude");
    public static final Path OLDEST_WRITING_CODEX = NPM.resolveSibling("npm-oldest-writer/node_modules/.bin/codex");
    public static final Path GEMINI = NPM.resolve("node_modules/.bin/gemini");

    private RealPrograms() {}

    public static Path node() {
        return onPath("node");
    }

    public static Path onPath(String program) {
        return Stream.of(System.getenv("PATH").split(":", -1))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new AssertionError("The interop tests need " + program + " on the PATH"));
    }

    /** Skips the test unless bubblewrap and socat are installed, and bubblewrap can start. */
    public static void needSandboxes(Sandbox sandbox) {
        String probe = "command -v socat && bwrap --ro-bind / / --unshare-net --unshare-pid --proc /proc true";
        assumeTrue(
                sandbox.run(sandbox.command(List.of("/bin/sh", "-c", probe)), "")
                                .exitCode()
                        == 0,
                "bubblewrap or socat can't start here");
    }

    /** The command that runs a test resource, such as {@code acp/client.mjs}, where it can import the npm packages. */
    public static List<String> script(Sandbox sandbox, String resource, String... arguments) throws IOException {
        Path directory = Files.createTempDirectory(sandbox.root(), "script");
        Files.createSymbolicLink(directory.resolve("node_modules"), NPM.resolve("node_modules"));
        Path script = directory.resolve("script.mjs");
        try (InputStream source = RealPrograms.class.getResourceAsStream("/" + resource)) {
            Files.copy(source, script);
        }
        return Stream.concat(Stream.of(node().toString(), script.toString()), Stream.of(arguments))
                .toList();
    }
}
