package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.recording.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PruneTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void freesWhatOnlyOldWritesNeeded() throws IOException {
        scene.sh("head -c 500000 /dev/urandom > big; echo a > a");
        Recording old = scene.workspaces().begin("old", sandbox.workspace());
        scene.sh("rm big");
        old.finish(Footprint.UNKNOWN);
        scene.sh("touch -t 202001010000 ~/.agent-bridge/snapshots/*/runs/*/run.json");
        scene.run("echo b > a");
        assertThat(storedBytes()).isGreaterThan(500_000);

        scene.workspaces().prune(Instant.now().minus(Duration.ofDays(7)), Set.of());

        assertThat(storedBytes()).isLessThan(10_000);
        assertThat(Scene.text(scene.workspaces().undo("old", UndoRequest.of(null), new Cancellation())))
                .contains("pruned");
        assertThat(Scene.paths(scene.undo())).containsExactly("a");
        assertThat(sandbox.workspace().resolve("a")).hasContent("a");

        scene.workspaces().prune(Instant.MAX, Set.of());

        assertThat(sandbox.state().resolve("snapshots")).isEmptyDirectory();
    }

    @Test
    void neverTakesWhatARunningJobNeeds() {
        scene.sh("echo 0 > a");
        AtomicBoolean done = new AtomicBoolean();
        Runnable prune = () -> {
            while (!new Cancellation().await(Duration.ofMillis(1)) && !done.get()) {
                scene.workspaces().prune(Instant.MAX, Set.of());
            }
        };
        CompletableFuture<Void> pruner = CompletableFuture.runAsync(prune, task -> new Thread(task).start());
        try {
            for (int edit = 1; edit <= 10; edit++) {
                Recording recording = scene.workspaces().begin("job-" + edit, sandbox.workspace());
                sandbox.write("a", edit + "\n");
                scene.workspaces().prune(Instant.MAX, Set.of());

                assertThat(recording.finish(Footprint.UNKNOWN).patch())
                        .endsWith("-" + (edit - 1) + "\n+" + edit + "\n");
            }
        } finally {
            done.set(true);
            pruner.join();
        }
    }

    private long storedBytes() throws IOException {
        try (Stream<Path> files = Files.walk(sandbox.state())) {
            return files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
