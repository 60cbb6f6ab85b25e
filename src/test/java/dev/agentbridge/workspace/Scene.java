package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Undo;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The package under test, in a sandbox, with a shell to play the agent and the user. */
final class Scene {
    static final String JOB = "job-1";

    private static final String PRELUDE = """
            set -e
            export GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.invalid
            export GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.invalid
            commit() { git init -q -b main 2>/dev/null; git add -A; git commit -q --allow-empty -m Commit; }
            """;

    private final Sandbox sandbox;
    private SnapshotLimits limits = SnapshotLimits.STANDARD;

    Scene(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    void limit(SnapshotLimits limits) {
        this.limits = limits;
    }

    /** A new one each time, as another server would have. */
    Workspaces workspaces() {
        return workspaces(sandbox.environment());
    }

    Workspaces workspaces(Environment environment) {
        return new Workspaces(environment, new ProcessRunner(environment), limits);
    }

    /** Runs a script in the workspace, where {@code commit} commits everything. */
    String sh(String script) {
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
        return recording.finish();
    }

    /** Runs the agent, and checks that undo brings back every byte, mode and directory. */
    Changes roundTrip(String agent) {
        Map<String, String> original = files();
        Changes changes = run(agent);
        Undo undo = undo();
        assertThat(undo.result()).as("%s after %s", undo, changes).isEqualTo(Undo.Result.UNDONE);
        assertThat(files()).isEqualTo(original);
        return changes;
    }

    Undo undo() {
        return workspaces().undo(JOB, new Cancellation());
    }

    void assertUndoConflictsOn(String... paths) {
        Map<String, String> found = files();
        Undo undo = undo();
        assertThat(undo.result()).as(undo.message()).isEqualTo(Undo.Result.CONFLICT);
        assertThat(undo.paths()).containsExactly(paths);
        assertThat(files()).isEqualTo(found);
    }

    Map<String, String> files() {
        Map<String, String> files = describe(sandbox.workspace());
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
                        + (file.binary() ? " binary" : " +" + file.added() + " -" + file.removed()))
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
}
