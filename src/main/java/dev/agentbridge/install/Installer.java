package dev.agentbridge.install;

import dev.agentbridge.agents.TempFiles;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Agreement;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.ClaimedJob;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.workspace.SnapshotRemoval;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Installs the running jar for this user. Uninstalling undoes what the install did, and nothing else. */
public final class Installer {
    private static final Duration SELF_TEST_TIMEOUT = Duration.ofMinutes(3);

    private final Vendors vendors;
    private final Layout layout;
    private final ProcessRunner processes;

    public Installer(Vendors vendors, Layout layout, ProcessRunner processes) {
        this.vendors = vendors;
        this.layout = layout;
        this.processes = processes;
    }

    /**
     * Installs the program and connects the hosts, without rewriting files that are up to date. Returns the steps that
     * are left to the user.
     */
    public List<String> install(InstallChoices choices, Asker asker, Consumer<Finding> findings) {
        List<Finding> done = new ArrayList<>();
        Consumer<Finding> report = findings.andThen(done::add);
        try {
            Hosts hosts = new Hosts(vendors, layout, processes);
            byte[] jar = Files.readAllBytes(runningJar());
            if (choices.plans() != null) {
                hosts.savePlans(choices.plans(), report);
            }
            for (DefaultLogin login : hosts.defaultLogins()) {
                login.dropSharedReadings().ifPresent(report);
            }
            if (OperatingSystem.WINDOWS) {
                new WindowsProgram(layout).place(jar, hosts, processes, report);
            } else {
                placeProgram(jar, hosts, report);
            }
            hosts.connect(choices.withPlugins(), report);
            hosts.followPlans(choices, asker, report);
            // This comes last, because on Windows the hosts' entries have named the old runtime until now.
            new PackagedRuntime(layout).removeOld(report);
            return hosts.openSteps(done.stream().anyMatch(Finding::changed));
        } catch (IOException e) {
            throw new Refusal("Can't install under " + layout.state() + ": " + IoErrors.describe(e));
        }
    }

    private void placeProgram(byte[] jar, Hosts hosts, Consumer<Finding> report) throws IOException {
        if (layout.state().toString().contains(":")) {
            throw new Refusal("Java would read the colon in " + layout.state() + " as the end of the jar's path."
                    + " Register `java -jar bridge.jar` with your client by hand: see docs/other-clients.md.");
        }
        new PackagedRuntime(layout).copy().ifPresent(report);
        LauncherScript launcher = LauncherScript.forThisMachine(layout, hosts, processes);
        ClassArchive archive = new ClassArchive(layout, launcher, vendors, hosts.record(), processes);
        report.accept(place("jar", layout.jar(), jar, "rw-------"));
        report.accept(archive.ensure());
        report.accept(place("launcher", layout.launcher(), launcher.script(archive.bytes()), "rwx------"));
    }

    /** Runs the self-test through the installed launcher, so that it tests what the hosts will start. */
    public Captured selfTest() throws IOException {
        Environment environment = layout.environment();
        List<String> arguments =
                Stream.concat(layout.start().stream(), Stream.of("--self-test")).toList();
        return processes.capture(
                new Command(arguments, environment.userHome(), environment.variables()),
                new byte[0],
                SELF_TEST_TIMEOUT);
    }

    /**
     * Disconnects the hosts and removes the program. {@code purge} also deletes the log, the jobs, editors' chats and
     * the user's {@code config.json}.
     */
    public void uninstall(boolean purge, Consumer<Finding> report) {
        try {
            requireNoRunningJob();
            new CommandOnPath(layout, processes).remove(report);
            if (new Hosts(vendors, layout, processes).disconnect(purge, report) && removeUsersData(report)) {
                List<Path> inUse = OperatingSystem.WINDOWS
                        ? new WindowsProgram(layout).remove(report)
                        : new PackagedRuntime(layout).removeAll();
                report.accept(purge ? purge(inUse) : removeProgram(inUse));
            } else {
                report.accept(Finding.skipped("program", "kept, so that you can run this again", null));
            }
        } catch (IOException e) {
            throw new Refusal("Can't uninstall: " + IoErrors.describe(e));
        }
    }

    /** A running job needs its snapshot or its copy, and would leave new ones behind. */
    private void requireNoRunningJob() throws IOException {
        if (new QueueStore(layout.state()).worker().isPresent()) {
            throw new Refusal(
                    "Nothing was uninstalled, because the queue is running. Stop it with `agent-bridge queue stop`.");
        }
        JobStore jobs = new JobStore(layout.state());
        List<String> running = new ArrayList<>();
        for (String id : jobs.unsettled()) {
            jobs.claim(id).ifPresentOrElse(ClaimedJob::close, () -> running.add(id));
        }
        if (!running.isEmpty()) {
            throw new Refusal("Nothing was uninstalled, because these jobs are still running: "
                    + String.join(", ", running) + ". Wait for them, or stop each with `agent-bridge cancel ID`.");
        }
    }

    /**
     * Removes the data that may hold secrets and is of no use without the program. Returns false if some of it had to
     * stay.
     */
    private boolean removeUsersData(Consumer<Finding> report) {
        try {
            if (new SnapshotRemoval(layout.environment(), processes)
                    .removeAll(saved -> report.accept(describe(saved)))) {
                report.accept(Finding.ok("snapshots", "removed, with the private copies"));
            }
            new JobStore(layout.state()).dropPatchesAndCheckOutput();
            TempFiles.sweep(layout.environment());
            PrivateFiles.deleteTree(layout.state().resolve("proxy"));
            PrivateFiles.deleteTree(layout.state().resolve("scratch"));
            return true;
        } catch (IOException e) {
            report.accept(
                    Finding.failed("snapshots", "kept, because " + IoErrors.describe(e), "Then uninstall again."));
            return false;
        }
    }

    private static Finding describe(SnapshotRemoval.Saved saved) {
        String work = switch (saved.kind()) {
            case HELD_RESULT -> "the result of job " + saved.jobId() + " had not landed, and is";
            case SIDE_COMMITS ->
                "the commits that job " + saved.jobId() + " left on another branch or in the stash are";
        };
        return Finding.warning(
                "held work",
                work + " saved as " + saved.patch(),
                "If you want it, run `git apply` with that file in " + saved.workspace() + ". Otherwise delete it.");
    }

    private Finding removeProgram(List<Path> inUse) throws IOException {
        boolean installed = false;
        for (Path file : List.of(layout.launcher(), layout.archive(), layout.jar(), layout.recordFile())) {
            installed |= inUse.contains(file) || Files.deleteIfExists(file);
        }
        new Agreement(layout).forget();
        PrivateFiles.deleteTree(layout.backups());
        PrivateFiles.deleteTree(layout.training());
        UserFiles.deleteIfEmpty(layout.bin());
        UserFiles.deleteIfEmpty(layout.state());
        String kept = Files.exists(layout.state())
                ? "; the log, jobs, chats and settings stay in " + layout.state() + " (--purge deletes them)"
                : "";
        return Finding.ok("program", (installed ? "removed" : "not installed") + kept);
    }

    private Finding purge(List<Path> inUse) throws IOException {
        // Each entry is deleted separately, so that a state directory that is a symbolic link is emptied too.
        for (Path entry : PrivateFiles.list(layout.state())) {
            if (inUse.stream().noneMatch(file -> file.startsWith(entry))) {
                PrivateFiles.deleteTree(entry);
            }
        }
        UserFiles.deleteIfEmpty(layout.state());
        return Finding.ok("program", "deleted " + layout.state());
    }

    /**
     * Replaces the file by renaming a new one over it. Java loads classes from a jar as it needs them, so overwriting
     * the jar would break any server that is running.
     */
    private static Finding place(String subject, Path file, byte[] content, String mode) throws IOException {
        if (UserFiles.holds(file, content)
                && Files.getPosixFilePermissions(file).equals(PosixFilePermissions.fromString(mode))) {
            return Finding.ok(subject, file + " is up to date");
        }
        Path draft = file.resolveSibling("." + UUID.randomUUID());
        try {
            PrivateFiles.replace(draft, content);
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(mode));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        return Finding.changed(subject, "wrote " + file);
    }

    private static Path runningJar() {
        Path source = JavaProgram.ownJar();
        if (!Files.isRegularFile(source)) {
            throw new Refusal("install copies the jar that it runs from, but it was not started from a jar."
                    + " Run `java -jar target/bridge.jar install`.");
        }
        return source;
    }
}
