package dev.agentbridge.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.copy.WorkInCopy;
import java.nio.file.Path;
import java.util.Map;

/** A job in a private copy, with a shell to play its agent. */
final class IsolatedJob implements AutoCloseable {
    final Copy copy;
    private final Scene scene;
    private WorkInCopy work;

    IsolatedJob(Scene scene, Path directory) {
        this.scene = scene;
        copy = scene.workspaces()
                .copies()
                .lend(new Copies.Wanted(directory, "", null), 1, new Cancellation(), () -> {})
                .orElseThrow();
    }

    IsolatedJob fill(String id) {
        work = copy.begin(id, null, false, new Cancellation());
        return this;
    }

    /** Stores what the copy holds now as the result. */
    Changes save() {
        assertThat(work.beforeAttempt(new Cancellation())).isEmpty();
        return work.changes();
    }

    void fillForCheck(IsolatedResult result) {
        assertThat(copy.fillForCheck(result, result.prospect(ApplyRequest.WHOLE, ""), new Cancellation()))
                .isTrue();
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
