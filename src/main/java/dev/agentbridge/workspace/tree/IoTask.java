package dev.agentbridge.workspace.tree;

import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A task that may throw an {@link IOException}. */
public interface IoTask<T> {
    T run() throws IOException;

    /**
     * Runs the task to its end on a thread of its own, where an interrupt can't reach it. An interrupted caller keeps
     * waiting, and keeps its interrupt flag.
     */
    static <T> T uninterrupted(IoTask<T> task) throws IOException {
        return started(task).run();
    }

    /** Starts the task on a thread of its own. Running the returned task waits for the result. */
    static <T> IoTask<T> started(IoTask<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Runnable work = () -> {
            try {
                result.complete(task.run());
            } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        };
        new Thread(work, "workspace").start();
        return () -> {
            try {
                return result.join();
            } catch (CompletionException e) {
                throw failure(e);
            }
        };
    }

    /**
     * Unwraps what a task threw on another thread. A {@link Refusal} is thrown again, and anything else is returned.
     */
    static IOException failure(Exception wrapper) {
        Throwable cause = Objects.requireNonNull(wrapper.getCause());
        if (cause instanceof Refusal refusal) {
            throw refusal;
        }
        return cause instanceof IOException failure ? failure : new IOException(cause.toString(), cause);
    }
}
