package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.ReportText;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.recording.Recording;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The package under test, in a sandbox, with a shell to play the agent and the user. */
public final class Scene {
    static final String JOB = "job-1";

    private static final String PRELUDE = """
            set -e
            export GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.invalid
            export GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.invalid
            commit() { git init -q -b main 2>/dev/null; git add -A; git commit -q --allow-empty -m Commit; }
            """;

    private final Sandbox sandbox;
    private SnapshotLimits limits = SnapshotLimits.STANDARD;

    public Scene(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    void limit(SnapshotLimits limits) {
        this.limits = limits;
    }

    /** Returns a new instance each time, as another server would have. */
    Workspaces workspaces() {
        return new Workspaces(sandbox.environment(), sandbox.processes(), limits, () -> {});
    }

    Workspaces workspaces(Environment environment) {
        return new Workspaces(environment, sandbox.closeAfterTest(new ProcessRunner(environment)), limits, () -> {});
    }

    /** Runs a script in the workspace, where {@code commit} commits everything. */
    public String sh(String script) {
        Sandbox.Finished shell = sandbox.run(sandbox.command(List.of("sh", "-s")), PRELUDE + script);
        assertThat(shell.exitCode()).as(shell.stderr()).isZero();
        return shell.stdout();
    }

    /** Configures every kind of program that git might run, each to leave this file behind. */
    void armGitConfig(String scope, Path evidence) {
        sh("""
                mkdir -p ~/hooks; program=~/hooks/post-index-change
                printf '#!/bin/sh\\ntouch %s\\n' > $program; chmod +x $program
                echo '* filter=x diff=x' > .git/info/attributes
                git config %2$s core.hooksPath ~/hooks; git config %2$s filter.x.required true
                for key in core.fsmonitor diff.external diff.x.command diff.x.textconv filter.x.clean filter.x.process; do
                  git config %2$s $key $program
                done
                """.formatted(evidence, scope));
    }

    Changes run(String agent) {
        return run(sandbox.workspace(), agent);
    }

    Changes run(Path directory, String agent) {
        Recording recording = workspaces().begin(JOB, directory);
        sh(agent);
        return recording.finish(Footprint.UNKNOWN);
    }

    /** Runs the agent, and checks that undo and redo each bring back every byte, mode and directory. Ends undone. */
    Changes roundTrip(String agent) {
        Map<String, String> original = files();
        Changes changes = run(agent);
        Map<String, String> edited = files();
        WorkspaceReport undo = undo();
        assertThat(undo.result()).as("%s after %s", undo, changes).isEqualTo(WorkspaceReport.Result.UNDONE);
        assertThat(files()).isEqualTo(original);
        assertThat(redo().result()).isEqualTo(WorkspaceReport.Result.REDONE);
        assertThat(files()).isEqualTo(edited);
        assertThat(undo().result()).isEqualTo(WorkspaceReport.Result.UNDONE);
        assertThat(files()).isEqualTo(original);
        return changes;
    }

    /** Lends the workspace's one copy, and fills it. */
    IsolatedJob isolate(String id) {
        return new IsolatedJob(this, sandbox.workspace()).fill(id);
    }

    /** Runs the agent in a copy, and leaves its result held. */
    Changes hold(String agent) {
        try (IsolatedJob job = isolate(JOB)) {
            job.sh(agent);
            return job.save();
        }
    }

    IsolatedResult result() {
        return workspaces().copies().resultOf(JOB);
    }

    static String text(WorkspaceReport report) {
        return ReportText.of(report, Integer.MAX_VALUE);
    }

    WorkspaceReport land() {
        return land(result());
    }

    static WorkspaceReport land(IsolatedResult result) {
        return result.land(result.prospect(ApplyRequest.WHOLE, ""));
    }

    /** Returns what would keep the result from landing by itself when its job ends. */
    Optional<WorkspaceReport> obstacleAtJobsEnd() {
        return Optional.ofNullable(
                result().prospect(ApplyRequest.AT_JOBS_END, "").obstacle());
    }

    WorkspaceReport undo(String... paths) {
        return ask(UndoRequest.of(JOB).withPaths(List.of(paths)));
    }

    WorkspaceReport redo(String... paths) {
        return ask(UndoRequest.of(JOB).withRedo(true).withPaths(List.of(paths)));
    }

    WorkspaceReport ask(UndoRequest request) {
        return workspaces().undo(JOB, request, new Cancellation());
    }

    /** Stops the operation after this many steps, as a kill would, unless it has fewer. */
    void killAfter(int steps, UndoRequest request) {
        dyingAfter(steps).undo(JOB, request, new Cancellation());
    }

    /** Returns false if the landing has fewer steps, and so was not stopped. */
    boolean killsLandingAfter(int steps) {
        try {
            land(dyingAfter(steps).copies().resultOf(JOB));
            return false;
        } catch (Refusal killed) {
            assertThat(killed).hasMessageContaining("killed");
            return true;
        }
    }

    private Workspaces dyingAfter(int steps) {
        AtomicInteger left = new AtomicInteger(steps);
        Runnable kill = () -> {
            if (left.getAndDecrement() == 0) {
                throw new IllegalStateException("killed");
            }
        };
        return new Workspaces(sandbox.environment(), sandbox.processes(), limits, kill);
    }

    Page diff(long offset, int maxBytes) {
        return workspaces()
                .diff(JOB, new DiffRequest(List.of(), offset, maxBytes, Duration.ofMinutes(1)), Redaction.KEYS_ONLY)
                .map(page -> new Page(page.diff().text(), page.offset(), page.next(), page.total()))
                .orElseThrow();
    }

    /** Returns the paths that the operation changed or, after a conflict, that are in the way. */
    static List<String> paths(WorkspaceReport undo) {
        return undo.items().stream()
                .filter(item -> item.action() != WorkspaceReport.Action.LEFT)
                .map(WorkspaceReport.Item::path)
                .sorted()
                .toList();
    }

    static List<String> left(WorkspaceReport undo) {
        return undo.items().stream()
                .filter(item -> item.action() == WorkspaceReport.Action.LEFT)
                .map(WorkspaceReport.Item::path)
                .toList();
    }

    void assertUndoConflictsOn(String... paths) {
        Map<String, String> found = files();
        WorkspaceReport undo = undo();
        assertThat(undo.result()).as(text(undo)).isEqualTo(WorkspaceReport.Result.CONFLICT);
        assertThat(Scene.paths(undo)).containsExactly(paths);
        assertThat(files()).isEqualTo(found);
    }

    /** Waits until file times can tell what came before from what comes next. */
    static void letClockTick() {
        Instant later = Instant.now().plusMillis(30);
        Waits.until("the clock has ticked", () -> Instant.now().isAfter(later));
    }

    Map<String, String> files() {
        return withoutGit(sandbox.workspace());
    }

    static Map<String, String> withoutGit(Path directory) {
        Map<String, String> files = Files.exists(directory) ? describe(directory) : new TreeMap<>();
        files.keySet().removeIf(path -> path.matches("(.*/)?\\.git(/.*)?"));
        return files;
    }

    /** Every path below a directory, escaped as in a URI, with its mode and its content. */
    static Map<String, String> describe(Path directory) {
        Map<String, String> found = new TreeMap<>();
        int prefix = directory.toUri().getRawPath().length();
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.toList()) {
                found.put(path.toUri().getRawPath().substring(prefix).replaceFirst("/$", ""), describeOne(path));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return found;
    }

    static List<String> summary(Changes changes) {
        return changes.files().stream()
                .map(file -> file.kind().name().charAt(0) + " " + file.path()
                        + (file.content() == Changes.Content.TEXT
                                ? " +" + file.added() + " -" + file.removed()
                                : " " + file.content().name().toLowerCase(Locale.ROOT)))
                .toList();
    }

    private static String describeOne(Path path) throws IOException {
        if (Files.isSymbolicLink(path)) {
            return "-> " + Files.readSymbolicLink(path);
        }
        String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
        return Files.isRegularFile(path)
                ? mode + " " + Files.readString(path, StandardCharsets.ISO_8859_1)
                : mode + "/";
    }

    /** Until then, a scan reads the file again however unchanged it looks. */
    void waitUntilSettled(String file) {
        Waits.until(
                file + " is settled",
                () -> Stat.of(sandbox.workspace().resolve(file)).isSettledAt(Instant.now()));
    }
}
