package dev.agentbridge.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;

/** Lets every server in a test run share its loaded classes, which halves the cost of starting one. */
final class SharedClassArchive {
    static final String TRAINING = "-XX:ArchiveClassesAtExit=";

    private static final Path ARCHIVE =
            Sandbox.JAR.resolveSibling("test-classes-" + Runtime.version().feature() + ".jsa");

    private SharedClassArchive() {}

    static synchronized List<String> flags() {
        if (ARCHIVE.toFile().lastModified() < Sandbox.JAR.toFile().lastModified()) {
            train();
        }
        return List.of("-XX:SharedArchiveFile=" + ARCHIVE, "-Xlog:disable");
    }

    private static void train() {
        try (Sandbox sandbox = new Sandbox().open()) {
            Path draft = Files.createFile(ARCHIVE.resolveSibling(UUID.randomUUID() + ".jsa"));
            sandbox.cursor("echo new > a.txt\n" + CursorStream.answers("done"));
            sandbox.claude(ClaudeStream.answers("done"));
            McpClient client = McpClient.start(
                    sandbox,
                    sandbox.command(sandbox.jarCommand(List.of(TRAINING + draft, "-Xlog:disable"))),
                    "trainer");
            client.call("ask_cursor", "task", "train", "mode", "write");
            client.call(
                    "job_result",
                    "job_id",
                    client.call("ask_claude", "task", "train").jobId());
            client.peer().closeStdin();
            client.peer().process().onExit().join();
            Files.move(draft, ARCHIVE, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
