package dev.agentbridge.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The built jar behind one door, with a client for it. */
abstract class Server {
    /** The deadline of an ACP or proxy job. */
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** The deadline of a job that hangs until someone steps in, which it must not reach. */
    static final Duration LONG_TIMEOUT = Duration.ofSeconds(45);

    final Sandbox sandbox;
    final Process process;
    private final Path stderr;
    private volatile boolean ended;

    /** {@code status} is a job's, such as {@code ok}. {@code jobId} is empty when the door named none. */
    record Reply(String status, String text, String jobId) {}

    /** The reply fails when the connection is lost. */
    record Pending(CompletableFuture<Reply> reply, Runnable cancel) {}

    Server(Sandbox sandbox, List<String> wrapper, String... arguments) throws IOException {
        this.sandbox = sandbox;
        stderr = Files.createTempFile(sandbox.root(), "server-", ".err");
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(sandbox.jarCommand(List.of("-Xms8m"), arguments));
        process = sandbox.start(sandbox.command(command).redirectError(stderr.toFile()));
    }

    abstract Pending send(Call call) throws IOException;

    /** Ends the server in this way, and says whether it exited. */
    final boolean end(Call.Conduct how) throws IOException, InterruptedException {
        ended = true;
        // Through the handle, because Process.destroy closes the pipes as well.
        switch (how) {
            case SIGKILL -> process.toHandle().destroyForcibly();
            case SIGTERM -> process.toHandle().destroy();
            default -> hangUp();
        }
        return process.waitFor(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    abstract void hangUp() throws IOException;

    final boolean wasEnded() {
        return ended;
    }

    final String stderr() throws IOException {
        return new String(Files.readAllBytes(stderr), UTF_8);
    }
}
