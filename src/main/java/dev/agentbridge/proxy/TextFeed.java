package dev.agentbridge.proxy;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Observer;
import dev.agentbridge.secret.StreamRedactor;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Carries a job's messages, as one redacted text, to the thread that writes the stream. When the client reads more
 * slowly than the agent writes, the agent waits, so memory stays bounded.
 */
final class TextFeed implements Observer, AutoCloseable {
    private static final int MOST_WAITING_CHARS = 64 * 1024;

    /** How far the job has come. */
    enum Phase {
        WAITING,
        /** The CLI is up, but a limit or a login error may still follow. */
        STARTED,
        /** The model has produced something, or the job is queued, when only a ping can find that its client left. */
        WORKING,
        FINISHED
    }

    record Batch(String text, Phase phase) {}

    private final StreamRedactor redactor;
    private final StringBuilder waiting = new StringBuilder();
    private Phase phase = Phase.WAITING;
    private boolean phaseIsNew;
    private boolean carriesText;
    private boolean spoke;

    /** Without {@code carriesText} the client gets only the final answer. */
    TextFeed(StreamRedactor redactor, boolean carriesText) {
        this.redactor = redactor;
        this.carriesText = carriesText;
    }

    @Override
    public synchronized void on(AgentEvent event) {
        if (event instanceof AgentEvent.Started) {
            reach(Phase.STARTED);
        } else if (event instanceof AgentEvent.Thought
                || event instanceof AgentEvent.ToolStarted
                || (event instanceof AgentEvent.Notice notice && notice.kind() == AgentEvent.Notice.Kind.WAIT)) {
            reach(Phase.WORKING);
        }
        String text = carriesText ? textOf(event) : "";
        if (!text.isEmpty()) {
            waiting.append(text);
            reach(Phase.WORKING);
            notifyAll();
            awaitRoom();
        }
    }

    synchronized void finish() {
        reach(Phase.FINISHED);
    }

    /** Waits for text or a new phase, and returns an empty batch when the time is up. */
    synchronized Batch take(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long left = limit.toNanos();
                waiting.isEmpty() && !phaseIsNew && left > 0;
                left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        Batch batch = new Batch(waiting.toString(), phase);
        waiting.setLength(0);
        phaseIsNew = false;
        notifyAll();
        return batch;
    }

    /** After the last batch: what was held back, or the whole answer for a retry, which hears no events. */
    synchronized String rest(String answer) {
        return spoke ? redactor.flush() : answer;
    }

    /** The client has gone. The job may go on for another, so it must not wait here. */
    @Override
    public synchronized void close() {
        carriesText = false;
        notifyAll();
    }

    private String textOf(AgentEvent event) {
        if (event instanceof AgentEvent.Text piece) {
            String gap = piece.startsMessage() && spoke ? redactor.flush() + "\n\n" : "";
            spoke = true;
            return gap + redactor.accept(piece.text());
        }
        return event instanceof AgentEvent.ToolStarted ? redactor.flush() : "";
    }

    private void reach(Phase next) {
        if (next.compareTo(phase) > 0) {
            phase = next;
            phaseIsNew = true;
            notifyAll();
        }
    }

    private void awaitRoom() {
        try {
            while (waiting.length() > MOST_WAITING_CHARS && carriesText) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
