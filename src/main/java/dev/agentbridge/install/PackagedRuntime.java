package dev.agentbridge.install;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.ProcessRunner;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The Java runtime that comes in the npm package. The installer copies it, because npm's folder goes when {@code npx}
 * clears its cache or the user changes their version of Node. Each runtime has a folder of its own, so an upgrade never
 * changes a file under a running server.
 */
record PackagedRuntime(Layout layout) {
    /** Only a packaged runtime has this file. Its text changes whenever any of the runtime's files does. */
    static final String ID_FILE = "agent-bridge-runtime.txt";

    private static final String SUBJECT = "runtime";
    private static final Path RUNNING = JavaProgram.home();

    /** Returns the home of the Java that the installed program is to use. A Java of the user's own is used in place. */
    Path installedHome() throws IOException {
        return isPackaged()
                ? layout.runtimes()
                        .resolve(Files.readString(RUNNING.resolve(ID_FILE)).strip())
                : RUNNING;
    }

    /** Copies the files that are missing or differ, which also finishes a copy that was interrupted or damaged. */
    Optional<Finding> copy() throws IOException {
        if (!isPackaged()) {
            return Optional.empty();
        }
        Path home = installedHome();
        List<Path> files;
        try (Stream<Path> tree = Files.walk(RUNNING)) {
            files = tree.filter(Files::isRegularFile).toList();
        }
        boolean changed = false;
        for (Path file : files) {
            Path copy = home.resolve(RUNNING.relativize(file));
            if (!Files.exists(copy)
                    || Files.mismatch(file, copy) >= 0
                    || Files.isExecutable(file) != Files.isExecutable(copy)) {
                Path draft = PrivateFiles.createDirectories(home).resolve("draft");
                PrivateFiles.createDirectories(Objects.requireNonNull(copy.getParent()));
                Files.copy(file, draft, StandardCopyOption.REPLACE_EXISTING);
                BusyFiles.rename(draft, copy);
                changed = true;
            }
        }
        return Optional.of(
                changed ? Finding.changed(SUBJECT, "wrote " + home) : Finding.ok(SUBJECT, home + " is up to date"));
    }

    /**
     * Gives the copy the class archive that a whole JDK comes with, and that would add a third to the package. Only
     * Windows needs it, since elsewhere the launcher has a better one. Without it, Java merely starts more slowly.
     */
    void addDefaultArchive(ProcessRunner processes) throws IOException {
        Path home = installedHome();
        Path archive = home.resolve("bin/server/classes.jsa");
        if (isPackaged() && !Files.exists(archive)) {
            Command dump = new Command(
                    List.of(JavaProgram.java(home), "-Xshare:dump", "-XX:SharedArchiveFile=draft.jsa"),
                    home,
                    layout.environment().variables());
            if (processes.capture(dump, new byte[0], Duration.ofMinutes(2)).succeeded()) {
                // Java makes the file read-only, and Windows refuses to delete such a file.
                home.resolve("draft.jsa").toFile().setWritable(true);
                BusyFiles.rename(home.resolve("draft.jsa"), archive);
            }
        }
    }

    /** Removes the runtimes of earlier installs. One that still runs a server or a job is left to the next install. */
    void removeOld(Consumer<Finding> report) throws IOException {
        Path present = installedHome();
        for (Path old : PrivateFiles.list(layout.runtimes())) {
            if (Folders.isSame(old, present)) {
                continue;
            }
            if (isInUse(old)) {
                report.accept(Finding.skipped(
                        SUBJECT,
                        "kept the old " + old + ", because a server or a job still runs on it",
                        "The next install removes it."));
            } else {
                report.accept(Step.attempt(SUBJECT, "Delete it yourself.", () -> {
                            PrivateFiles.deleteTree(old);
                            return Finding.ok(SUBJECT, "removed the old " + old);
                        })
                        .atWorstAWarning());
            }
        }
        UserFiles.deleteIfEmpty(layout.runtimes());
    }

    /** Removes every runtime, and returns those that had to stay because Windows can't delete a running program. */
    List<Path> removeAll() throws IOException {
        for (Path home : PrivateFiles.list(layout.runtimes())) {
            if (!OperatingSystem.WINDOWS || !isInUse(home)) {
                PrivateFiles.deleteTree(home);
            }
        }
        UserFiles.deleteIfEmpty(layout.runtimes());
        return PrivateFiles.list(layout.runtimes());
    }

    private boolean isPackaged() {
        return Files.exists(RUNNING.resolve(ID_FILE));
    }

    /**
     * The arguments count as well as the program, because a server's watchdog is a shell that starts Java only after
     * the server has died.
     */
    private static boolean isInUse(Path home) {
        List<String> names = List.of(home + File.separator, Folders.real(home) + File.separator);
        return ProcessHandle.allProcesses()
                .map(ProcessHandle::info)
                .flatMap(info -> Stream.concat(info.command().stream(), info.commandLine().stream()))
                .anyMatch(line -> names.stream().anyMatch(line::contains));
    }
}
