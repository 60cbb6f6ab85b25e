package dev.agentbridge.cli.setup.selftest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.GitProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A temporary git repository in which a real agent can be tried, without seeing any file of the user's. */
final class ScratchRepository {
    private final Path root;
    private boolean deleted;

    ScratchRepository(Environment user) throws IOException {
        root = TestHome.temporaryFolder(user).toRealPath();
    }

    Path root() {
        return root;
    }

    /** Makes the repository with one file. It is synchronized with {@link #delete}, which Ctrl-C calls at any moment. */
    synchronized void fill(Environment user, String file, String text) throws IOException {
        if (deleted) {
            throw new IOException("The self-test was stopped.");
        }
        Files.writeString(root.resolve(file), text);
        // In a git hook, variables such as GIT_DIR would send `git init` to the user's own repository.
        Map<String, String> variables = new HashMap<>(user.variables());
        variables.keySet().removeIf(name -> name.startsWith("GIT_"));
        try (ProcessRunner processes = new ProcessRunner(user)) {
            if (!GitProgram.require(user, processes)
                    .run(root, variables, Duration.ofSeconds(30), List.of("init", "--quiet", "--template="))
                    .succeeded()) {
                throw new IOException("`git init` failed in " + root);
            }
        }
    }

    /** Returns each file's text by its name. Hidden entries are left out, since git and the CLI keep their own there. */
    Map<String, String> files() throws IOException {
        Map<String, String> files = new HashMap<>();
        for (Path entry : PrivateFiles.list(root)) {
            String name = String.valueOf(entry.getFileName());
            if (!name.startsWith(".")) {
                files.put(name, Files.isRegularFile(entry) ? Files.readString(entry, ISO_8859_1) : "");
            }
        }
        return files;
    }

    synchronized void delete() throws IOException {
        deleted = true;
        PrivateFiles.deleteTree(root);
    }
}
