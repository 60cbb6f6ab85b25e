package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteLockTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void writersTakeTurnsInOrder() {
        scene.sh("git init -q; mkdir one two");
        List<String> events = new CopyOnWriteArrayList<>();
        WriteLock first = lock("one", "first", new Cancellation(), events::add).orElseThrow();
        List<CompletableFuture<Void>> waiters = new ArrayList<>();
        for (String name : List.of("second", "third", "fourth")) {
            Runnable write = () -> {
                WriteLock lock = lock(
                                "two", name, new Cancellation(), holder -> events.add(name + " waits for " + holder))
                        .orElseThrow();
                events.add(name);
                lock.close();
            };
            waiters.add(CompletableFuture.runAsync(write, task -> new Thread(task).start()));
            Waits.until(name + " waits", () -> events.contains(name + " waits for first"));
        }

        first.close();

        waiters.forEach(CompletableFuture::join);
        assertThat(events).filteredOn(event -> !event.contains("waits")).containsExactly("second", "third", "fourth");
    }

    @ParameterizedTest
    @CsvSource({
        "repo/sub, repo, true",
        "repo/ignored, repo/sub, true",
        "link, repo, true",
        "plain, plain/inner, true",
        "plain/inner, plain, true",
        "plain/inner, plain/inner2, false",
        "plain, repo, false",
        "repo, repo/nested, true"
    })
    void onlyOverlappingWorkspacesWait(String held, String wanted, boolean waits) {
        scene.sh("""
                mkdir -p repo/sub repo/ignored plain/inner plain/inner2; ln -s repo/sub link
                git init -q repo; git init -q repo/nested; echo ignored > repo/.gitignore
                """);
        WriteLock first = lock(held, "first", new Cancellation(), holder -> {}).orElseThrow();
        Cancellation giveUp = new Cancellation();

        Optional<WriteLock> second = lock(wanted, "second", giveUp, holder -> giveUp.cancel());

        assertThat(second.isEmpty()).isEqualTo(waits);
        first.close();
        second.ifPresent(WriteLock::close);
        assertThat(scene.sh("ls ~/.agent-bridge/locks/writers")).isEqualTo("gate\n");
    }

    @Test
    void undoWaitsItsTurn() {
        scene.run("echo a > a");
        WriteLock writer = lock(".", "writer", new Cancellation(), holder -> {}).orElseThrow();
        Cancellation cancelled = new Cancellation();
        cancelled.cancel();

        assertThat(Scene.text(scene.workspaces().undo(Scene.JOB, UndoRequest.of(null), cancelled)))
                .contains("waited for another writer");

        writer.close();
        assertThat(Scene.paths(scene.undo())).containsExactly("a");
    }

    private Optional<WriteLock> lock(
            String directory, String holder, Cancellation cancellation, Consumer<String> waitingFor) {
        return scene.workspaces().lock(sandbox.workspace().resolve(directory), holder, cancellation, waitingFor);
    }
}
