package dev.agentbridge.testing;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Lets every server and command in a test run share its loaded classes, which halves the cost of starting one. */
final class SharedClassArchive {

    private static final Path ARCHIVE =
            Sandbox.JAR.resolveSibling("test-classes-" + Runtime.version().feature() + ".jsa");

    private SharedClassArchive() {}

    static synchronized List<String> flags() {
        if (ARCHIVE.toFile().lastModified() < Sandbox.JAR.toFile().lastModified()) {
            train();
        }
        // An archive that is mapped at its original address needn't be rewritten at each start.
        return List.of(
                "-XX:SharedArchiveFile=" + ARCHIVE,
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ArchiveRelocationMode=0",
                "-Xlog:disable");
    }

    /** Lists the classes that a server and the usual commands load, and archives them together with the JDK's own. */
    private static void train() {
        try (Sandbox sandbox = new Sandbox().open()) {
            sandbox.cursor("echo $N > a.txt\n" + CursorStream.answers("done"));
            sandbox.claude(ClaudeStream.answers("done"));
            sandbox.commitAll();
            Path lists = Files.createDirectory(sandbox.root().resolve("lists"));

            McpClient client = McpClient.start(sandbox, listing(sandbox, lists.resolve("server")), "trainer");
            client.call("ask_cursor", "task", "train", "mode", "write");
            client.call(
                    "job_result",
                    "job_id",
                    client.call("ask_claude", "task", "train").jobId());
            client.peer().closeStdin();
            client.peer().process().onExit().join();
            for (String command : List.of("ask cursor --write --isolate train", "undo", "jobs")) {
                sandbox.run(listing(sandbox, lists.resolve(command), command.split(" ")), "");
            }

            Path classes = Files.write(sandbox.root().resolve("classes.txt"), merged(lists));
            Path draft = ARCHIVE.resolveSibling(UUID.randomUUID() + ".jsa");
            List<String> dump =
                    List.of("-Xshare:dump", "-XX:SharedClassListFile=" + classes, "-XX:SharedArchiveFile=" + draft);
            sandbox.run(sandbox.command(sandbox.unsharedJarCommand(dump)), "");
            Files.move(draft, ARCHIVE, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ProcessBuilder listing(Sandbox sandbox, Path list, String... arguments) {
        return sandbox.command(sandbox.unsharedJarCommand(List.of("-XX:DumpLoadedClassList=" + list), arguments));
    }

    /** Newer JVMs number the classes of each list, and would refuse a number that comes twice. */
    private static Set<String> merged(Path lists) throws IOException {
        Set<String> lines = new LinkedHashSet<>();
        for (Path list : PrivateFiles.list(lists)) {
            Files.readAllLines(list).stream()
                    .filter(line -> !line.contains(" source: "))
                    .forEach(line -> lines.add(line.replaceFirst(" id: \\d+$", "")));
        }
        return lines;
    }
}
