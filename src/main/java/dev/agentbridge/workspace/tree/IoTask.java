package dev.agentbridge.workspace.tree;

import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Work on files. */
public interface IoTask<T> {
    T run() throws IOException;

    /** Runs the task to its end on a thread of its own, out of reach of an interrupt, which the caller keeps. */
    static <T> T uninterrupted(IoTask<T> task) throws IOException {
        CompletableFuture<T> result = new CompletableFuture<>();
        Runnable work = () -> {
            try {
                result.complete(task.run());
            } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        };
        new Thread(work, "workspace").start();
        try {
            return result.join();
        } catch (CompletionException e) {
            throw failure(e);
        }
    }

    /** What a task threw on another thread. A refusal is thrown from here. */
    static IOException failure(Exception wrapper) {
        Throwable cause = Objects.requireNonNull(wrapper.getCause());
        if (cause instanceof Refusal refusal) {
            throw refusal;
        }
        return cause instanceof IOException failure ? failure : new IOException(cause.toString(), cause);
    }

    /** The cause of a failure, as part of a sentence. Some exceptions give no more than a path as their message. */
    static String reason(Exception failure) {
        boolean bare = failure.getMessage() == null
                || (failure instanceof FileSystemException file && file.getReason() == null);
        String kind = failure.getClass().getSimpleName();
        return bare ? kind + " " + Objects.toString(failure.getMessage(), "") : String.valueOf(failure.getMessage());
    }
}
