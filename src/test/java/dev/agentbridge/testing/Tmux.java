package dev.agentbridge.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A terminal in which a test runs an interactive program, presses its keys and reads its screen. */
public final class Tmux {
    private final Sandbox sandbox;
    private final Path socket;

    public Tmux(Sandbox sandbox, int columns, int rows, List<String> program) {
        this.sandbox = sandbox;
        socket = sandbox.root().resolve("tmux");
        // In the foreground, the server ends with the sandbox.
        sandbox.start(sandbox.command(List.of("tmux", "-S", socket.toString(), "-D")));
        Waits.untilExists(socket);
        List<String> line = new ArrayList<>(List.of("new-session", "-d", "-x", "" + columns, "-y", "" + rows));
        line.addAll(program);
        run(line.toArray(String[]::new));
    }

    public String screen() {
        return run("capture-pane", "-p");
    }

    public String run(String... arguments) {
        List<String> line = new ArrayList<>(List.of("tmux", "-S", socket.toString()));
        line.addAll(List.of(arguments));
        Sandbox.Finished finished = sandbox.run(sandbox.command(line), "");
        assertThat(finished.exitCode()).as("%s", finished).isZero();
        return finished.stdout();
    }
}
