package dev.agentbridge.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The npm packages that the build has written to {@code target/dist}. */
public final class Packages {
    private Packages() {}

    public static List<Path> files() throws IOException {
        return PrivateFiles.list(Path.of("target/dist").toAbsolutePath());
    }

    /** The folder that npm installs into. */
    public static Path prefix(Sandbox sandbox) {
        return sandbox.root().resolve("npm prefix");
    }

    /** Installs them as the docs say, and returns the command. */
    public static Path install(Sandbox sandbox) throws IOException {
        Path node = sandbox.bin().resolve("node");
        if (!Files.exists(node)) {
            Files.createSymbolicLink(node, RealPrograms.node());
        }
        List<String> npm = new ArrayList<>(List.of(RealPrograms.onPath("npm").toString(), "install", "--global"));
        npm.addAll(List.of("--offline", "--prefix", prefix(sandbox).toString()));
        npm.addAll(List.of("--cache", sandbox.root().resolve("npm cache").toString()));
        files().forEach(file -> npm.add(file.toString()));
        Sandbox.Finished installed = sandbox.run(sandbox.command(npm), "");
        assertThat(installed.exitCode()).as("%s", installed).isZero();
        return prefix(sandbox).resolve("bin/agent-bridge");
    }
}
