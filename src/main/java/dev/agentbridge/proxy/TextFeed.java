package dev.agentbridge.proxy;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Observer;
import dev.agentbridge.secret.StreamRedactor;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Passes a job's messages to the thread that writes the stream, as one text with keys hidden. When the client reads
 * more slowly than the agent writes, the agent waits, so memory stays bounded.
 */
final class TextFeed implements Observer, AutoCloseable {
    private static final int MOST_WAITING_CHARS = 64 * 1024;

    /** How far the job has come. */
    enum Phase {
        WAITING,
        /** The CLI has started, but it may still report a usage limit or a login error. */
        STARTED,
        /**
         * The model has produced something, or the job is queued. A queued job counts because pings start in this
         * phase, and only a ping can reveal that the client has left.
         */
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

    /** If {@code carriesText} is false, the feed reports only phases, and the client gets just the final answer. */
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

    /**
     * Returns the text to send after the last batch. This is what the redactor held back, or the whole answer if no
     * text was streamed, as for a retry that joined an earlier job.
     */
    synchronized String rest(String answer) {
        return spoke ? redactor.flush() : answer;
    }

    /**
     * Stops collecting text once the client has gone. The job may go on for another client, so it must not block here.
     */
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
