package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.copy.Copy;
import java.nio.file.Path;
import java.util.Map;

/** A job in a private copy, with a shell to play its agent. */
final class IsolatedJob implements AutoCloseable {
    final Copy copy;
    private final Scene scene;

    IsolatedJob(Scene scene, Path directory) {
        this.scene = scene;
        copy = scene.workspaces()
                .copies()
                .lend(Brief.builder("test", "agent", "").directory(directory).build(), 1, new Cancellation(), () -> {})
                .orElseThrow();
    }

    IsolatedJob fill(String id) {
        assertThat(copy.fill(id, null, new Cancellation())).isEmpty();
        return this;
    }

    Path tree() {
        return copy.places().copy();
    }

    String sh(String script) {
        return scene.sh("cd " + StandIn.quote(tree()) + "\n" + script);
    }

    Map<String, String> files() {
        return Scene.withoutGit(tree());
    }

    @Override
    public void close() {
        copy.close();
    }
}
