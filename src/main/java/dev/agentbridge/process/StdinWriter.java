package dev.agentbridge.process;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;

/** Writes to a program's stdin in order, without making the sender wait for a program that doesn't read. */
final class StdinWriter {
    private final OutputStream pipe;
    private final Executor threads;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    StdinWriter(OutputStream pipe, Executor threads) {
        this.pipe = pipe;
        this.threads = threads;
    }

    void send(byte[] bytes) {
        send(stdin -> stdin.write(bytes));
    }

    void send(IOConsumer<OutputStream> writer) {
        enqueue(() -> {
            writer.accept(pipe);
            pipe.flush();
        });
    }

    void close() {
        enqueue(pipe::close);
    }

    private synchronized void enqueue(IORunnable step) {
        last = last.thenRunAsync(
                () -> {
                    try {
                        step.run();
                    } catch (IOException e) {
                        // The program has stopped reading, and its exit will say why.
                    }
                },
                threads);
    }
}
