package dev.agentbridge.testing;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;

/** Lets every server and command in a test run share its loaded classes, which halves the cost of starting one. */
final class SharedClassArchive {

    private static final Path ARCHIVE =
            Sandbox.JAR.resolveSibling("test-classes-" + Runtime.version().feature() + ".jsa");
    private static final String NO_ARCHIVE = "archive_bytes=-1";

    private SharedClassArchive() {}

    static List<String> flags() {
        // An archive that is mapped at its original address needn't be rewritten at each start.
        return List.of(
                "-XX:SharedArchiveFile=" + current(),
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:ArchiveRelocationMode=0",
                "-Xlog:disable");
    }

    /** Gives the archive to an installed launcher. Returns false, and changes nothing, if it has one of its own. */
    static boolean lendTo(Layout installed) throws IOException {
        String script = Files.readString(installed.launcher());
        if (!script.contains(NO_ARCHIVE)) {
            return false;
        }
        Path archive = current();
        // The JVM uses an archive only with the very file that it was made from, so a copy of the jar won't do.
        link(installed.jar(), Sandbox.JAR);
        link(installed.archive(), archive);
        Files.writeString(installed.launcher(), script.replace(NO_ARCHIVE, "archive_bytes=" + Files.size(archive)));
        return true;
    }

    private static void link(Path link, Path target) throws IOException {
        Files.deleteIfExists(link);
        Files.createSymbolicLink(link, target);
    }

    private static synchronized Path current() {
        if (ARCHIVE.toFile().lastModified() < Sandbox.JAR.toFile().lastModified()) {
            train();
        }
        return ARCHIVE;
    }

    /** Lists the classes that a server and the usual commands load, and archives them together with the JDK's own. */
    private static void train() {
        try (Sandbox sandbox = new Sandbox().open()) {
            sandbox.cursor("echo $N > a.txt\n" + CursorStream.answers("done"));
            sandbox.claude(ClaudeStream.answers("done"));
            sandbox.commitAll();
            Path lists = Files.createDirectory(sandbox.root().resolve("lists"));

            McpClient client = McpClient.start(sandbox, listing(sandbox, lists.resolve("server")), "trainer");
            client.call("ask_cursor", "task", "train", "mode", "write", "verify", "true");
            client.call(
                    "job_result",
                    "job_id",
                    client.call("ask_claude", "task", "train").jobId());
            client.peer().closeStdin();
            client.peer().process().onExit().join();
            for (String command : List.of("ask cursor --write --isolate train", "undo", "review", "doctor")) {
                sandbox.run(listing(sandbox, lists.resolve(command), command.split(" ")), "");
            }

            Path classes = Files.write(
                    sandbox.root().resolve("classes.txt"), ClassList.of(PrivateFiles.list(lists), Sandbox.JAR));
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
}
