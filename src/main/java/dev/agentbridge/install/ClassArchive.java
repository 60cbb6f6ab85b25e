package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Resources;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The JVM's class-data archive, which saves each start from parsing some thousands of classes. */
final class ClassArchive {
    private static final String SUBJECT = "class archive";
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final Layout layout;
    private final LauncherScript launcher;
    private final Vendors vendors;
    private final InstallRecord record;
    private final ProcessRunner processes;

    ClassArchive(
            Layout layout, LauncherScript launcher, Vendors vendors, InstallRecord record, ProcessRunner processes) {
        this.layout = layout;
        this.launcher = launcher;
        this.vendors = vendors;
        this.record = record;
        this.processes = processes;
    }

    /** True if the archive is complete, and was made from the installed jar by the Java that is running now. */
    static boolean isCurrent(Layout layout, InstallRecord record) throws IOException {
        return Files.exists(layout.archive())
                && Files.exists(layout.jar())
                && record.get(Section.ARCHIVES, layout.archive()).equals(Optional.of(fingerprint(layout)));
    }

    /** Makes the archive if it is not current. The server works without one, so a failure is only a warning. */
    Finding ensure() throws IOException {
        if (isCurrent(layout, record)) {
            return Finding.ok(SUBJECT, layout.archive() + " is up to date");
        }
        Files.deleteIfExists(layout.archive());
        Path scratch = Files.createTempDirectory(PrivateFiles.createDirectories(layout.training()), "run");
        try {
            train(scratch);
            record.put(Section.ARCHIVES, layout.archive(), fingerprint(layout));
            return Finding.ok(SUBJECT, "trained " + layout.archive());
        } catch (IOException e) {
            return Finding.warning(
                    SUBJECT, "could not be created, so the server starts more slowly: " + IoErrors.describe(e), null);
        } finally {
            // This also deletes anything that an interrupted install left there.
            PrivateFiles.deleteTree(layout.training());
        }
    }

    /** Returns the archive's size, or -1 if there is no current archive. */
    long bytes() throws IOException {
        return isCurrent(layout, record) ? Files.size(layout.archive()) : -1;
    }

    /**
     * Records which classes typical use loads, and archives them. Every JVM starts through a copy of the launcher, so
     * that it gets the launcher's flags.
     */
    private void train(Path scratch) throws IOException {
        Files.write(scratch.resolve("launcher.sh"), launcher.script(-1));
        Files.write(
                scratch.resolve("training.sh"), Resources.script("training.sh").getBytes(UTF_8));
        List<String> training = new ArrayList<>(List.of("training.sh", "./launcher.sh"));
        vendors.alwaysListed()
                .forEach(agent -> training.add(String.join(
                        ":", agent.name(), agent.askTool(), agent.executable().variable())));
        run(scratch, "", training);
        run(
                scratch,
                "-Xshare:dump -XX:SharedClassListFile=classes.txt -XX:SharedArchiveFile=classes.jsa",
                List.of("launcher.sh"));
        PrivateFiles.replace(layout.archive(), Files.readAllBytes(scratch.resolve("classes.jsa")));
    }

    private void run(Path scratch, String jvmFlags, List<String> script) throws IOException {
        Map<String, String> variables = Map.of(
                "PATH",
                layout.environment().get("PATH").orElse("") + ":/usr/bin:/bin",
                "AGENT_BRIDGE_JAVA_OPTS",
                jvmFlags);
        List<String> arguments =
                Stream.concat(Stream.of("/bin/sh"), script.stream()).toList();
        Captured result = processes.capture(new Command(arguments, scratch, variables), new byte[0], TIMEOUT);
        if (!result.succeeded()) {
            throw new IOException(script.get(0) + " failed. " + Excerpts.oneLine(result.stderr(), 300));
        }
    }

    /** Uses the jar's modification time and size, because the JVM checks an archive against the same two values. */
    private static String fingerprint(Layout layout) throws IOException {
        return SafeNames.of(String.join(
                "\n",
                new PackagedRuntime(layout).installedHome().toString(),
                System.getProperty("java.vm.version"),
                Files.getLastModifiedTime(layout.jar()) + " " + Files.size(layout.jar()),
                Files.getLastModifiedTime(layout.archive()) + " " + Files.size(layout.archive())));
    }
}
