package dev.agentbridge.model;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A one-way signal that work should stop. */
public final class Cancellation {
    private final CompletableFuture<Boolean> signal = new CompletableFuture<>();

    public void cancel() {
        signal.complete(true);
    }

    public boolean isCancelled() {
        return signal.isDone();
    }

    /**
     * Runs the action on the thread that cancels, or at once if the work is already cancelled. The action must not
     * block.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void onCancel(Runnable action) {
        signal.thenRun(action);
    }

    /**
     * Waits until the time is up or the work is cancelled, and returns true if it was cancelled. An interrupt counts as
     * a cancellation.
     */
    public boolean await(Duration limit) {
        try {
            return signal.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
