package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.text.Excerpts;
import java.util.function.Consumer;

/**
 * Collects the agent's messages. Each piece of text is passed on as an event once, and the last message is the answer.
 */
public final class AnswerBuffer {
    private static final int MOST_CHARS = 16 << 20;
    private static final int EARLIER_CHARS = 1 << 20;
    private static final int MOST_INDENT = 1024;
    private static final int NARRATION_CHARS = 200;

    private final Consumer<AgentEvent> events;
    private final int limit;

    /** The latest messages, joined by blank lines. One buffer is reused, so a flood of text can't grow the heap. */
    private final StringBuilder said = new StringBuilder();

    /** White space that will begin the next message, if any words follow it. */
    private final StringBuilder indent = new StringBuilder();

    private ThinkSplitter splitter = splitter(ThinkTags.IGNORED);
    private long charsPassedOn;
    private int answerStart;
    private boolean inMessage;
    private boolean resuming;
    private boolean answerPinned;
    private boolean silent;
    private boolean answerCut;
    private boolean anythingCut;

    /** Where in a message a raw {@code <think>} tag counts as the start of the model's reasoning. */
    public enum ThinkTags {
        IGNORED,
        /** Only at the start of a message. A later tag is more likely something that the answer talks about. */
        AT_START,
        ANYWHERE
    }

    AnswerBuffer(Consumer<AgentEvent> events, int limit) {
        this.events = events;
        this.limit = limit;
    }

    /**
     * Returns how many characters of an answer to keep. With a normal heap, that is as much as one line of output can
     * hold. A small heap gets less, because an answer is copied several times before it is delivered.
     */
    static int limitForHeap() {
        return (int) Math.min(MOST_CHARS, Runtime.getRuntime().maxMemory() / 64);
    }

    public void splitThoughts(ThinkTags tags) {
        splitter = splitter(tags);
    }

    /** Adds the text to the current message, or starts a new message. */
    public void say(JsonView text) {
        text.readText(splitter::accept);
    }

    public void think(JsonView text) {
        text.readText(this::thought);
    }

    public void endMessage() {
        splitter.end();
        indent.setLength(0);
        inMessage = false;
    }

    /** Sets whether the next text continues the last message, which the model had to break off. */
    public void resumeMessage(boolean resume) {
        resuming = resume && hasAnswer();
    }

    /** Forgets the last message, and keeps those before it. */
    public void dropAnswer() {
        endMessage();
        said.setLength(Math.max(0, answerStart - 2));
        answerStart = said.length();
        answerPinned = false;
    }

    /** Replaces the answer with the CLI's own copy of text that has already been passed on. */
    public void restate(JsonView text) {
        dropAnswer();
        silent = true;
        say(text);
        endMessage();
        silent = false;
    }

    /**
     * Makes the CLI's final text the answer. The text is passed on as an event only if no message already contained it.
     */
    public void conclude(JsonView text) {
        endMessage();
        String opening = text.opening();
        if (hasAnswer() && said.indexOf(opening, answerStart) >= 0) {
            restate(text);
            return;
        }
        // The results of several turns can come together, after all of their messages.
        silent = hasAnswer() && said.indexOf(opening) >= 0;
        say(text);
        endMessage();
        silent = false;
    }

    /** Starts a new answer with this text. Later messages add to it instead of replacing it. */
    public void pin(JsonView text) {
        endMessage();
        answerPinned = false;
        say(text);
        endMessage();
        answerPinned = true;
    }

    public boolean hasAnswer() {
        return said.length() > answerStart;
    }

    /** True if the messages before the answer are longer than the answer, and longer than a line of narration. */
    public boolean isMostlyEarlier() {
        int answerChars = said.length() - answerStart;
        return !answerCut && charsPassedOn - answerChars > Math.max(answerChars, NARRATION_CHARS);
    }

    /** Returns the answer's last characters, or the whole answer if it is shorter. */
    public String ending(int chars) {
        return said.substring(Math.max(answerStart, said.length() - chars));
    }

    /** Forgets that many of the answer's last characters. */
    public void dropEnding(int chars) {
        said.setLength(Math.max(answerStart, said.length() - chars));
    }

    /** Returns the greatest number of characters that are kept of an answer. */
    public int limit() {
        return limit;
    }

    String text() {
        return said.substring(answerStart);
    }

    String everything() {
        return said.toString();
    }

    boolean answerWasCut() {
        return answerCut;
    }

    boolean anythingWasCut() {
        return anythingCut;
    }

    private ThinkSplitter splitter(ThinkTags tags) {
        return new ThinkSplitter(tags, this::addText, this::thought);
    }

    private void thought(String piece) {
        if (!silent) {
            events.accept(new AgentEvent.Thought(piece));
        }
    }

    private void addText(String piece) {
        inMessage |= resuming;
        resuming = false;
        if (inMessage) {
            add(piece, false);
        } else if (!piece.isBlank()) {
            startMessage();
            add(indent.isEmpty() ? piece : indent + piece, true);
        } else if (indent.length() < MOST_INDENT) {
            indent.append(piece);
        }
    }

    private void startMessage() {
        inMessage = true;
        if (!answerPinned && said.length() > Math.min(EARLIER_CHARS, limit / 2)) {
            said.setLength(0);
            anythingCut = true;
        }
        if (!answerPinned) {
            said.append(said.isEmpty() ? "" : "\n\n");
            answerStart = said.length();
            answerCut = false;
        } else {
            keep("\n\n");
        }
    }

    private void add(String piece, boolean startsMessage) {
        keep(piece);
        if (!silent) {
            charsPassedOn += piece.length();
            events.accept(new AgentEvent.Text(piece, startsMessage));
        }
    }

    private void keep(String piece) {
        if (answerCut) {
            return;
        }
        int room = limit - (said.length() - answerStart);
        answerCut = piece.length() > room;
        anythingCut |= answerCut;
        said.append(Excerpts.head(piece, Math.max(0, room)));
    }
}
