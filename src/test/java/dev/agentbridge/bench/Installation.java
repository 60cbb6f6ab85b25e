package dev.agentbridge.bench;

import dev.agentbridge.testing.Packages;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** agent-bridge installed in a sandbox, as a user would have it. */
final class Installation implements AutoCloseable {
    private final Sandbox sandbox = new Sandbox().open();

    Installation() throws IOException {
        this(null);
    }

    /** Installs this jar on the build's own Java, or the npm packages with their runtime if it is null. */
    private Installation(Path jar) throws IOException {
        List<String> command = jar == null
                ? List.of(Packages.install(sandbox).toString(), "install", "--no-self-test")
                : List.of(
                        Sandbox.JAVA.toString(),
                        "-Duser.home=" + sandbox.home(),
                        "-Djava.io.tmpdir=" + sandbox.temp(),
                        "-jar",
                        jar.toString(),
                        "install",
                        "--no-self-test");
        Sandbox.Finished install = sandbox.run(sandbox.command(command), "");
        if (install.exitCode() != 0) {
            throw new IllegalStateException(install.stdout() + install.stderr());
        }
    }

    /** Installs the jar that {@code bench.release} names, or returns null if it names none. */
    static Installation ofRelease() throws IOException {
        String release = System.getProperty("bench.release", "");
        return release.isEmpty() ? null : new Installation(Path.of(release).toAbsolutePath());
    }

    Sandbox sandbox() {
        return sandbox;
    }

    ProcessBuilder launcher(String... arguments) {
        return sandbox.command(Stream.concat(
                        Stream.of(sandbox.state().resolve("bin/agent-bridge").toString()), Stream.of(arguments))
                .toList());
    }

    /** A stand-in that, unlike the tests' own, records nothing and so costs next to nothing. */
    Path standIn(String name, String script) throws IOException {
        Path file = sandbox.write(sandbox.bin().resolve(name), "#!/bin/sh\nwhile read -r line; do :; done\n" + script);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }

    @Override
    public void close() throws IOException {
        sandbox.close();
    }
}
