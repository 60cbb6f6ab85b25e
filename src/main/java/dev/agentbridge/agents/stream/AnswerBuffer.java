package dev.agentbridge.agents.stream;

import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.text.Excerpts;
import java.util.function.Consumer;

/** The agent's messages. Each piece becomes an event once, and the last message is the answer. */
public final class AnswerBuffer {
    private static final int MOST_CHARS = 16 << 20;
    private static final int EARLIER_CHARS = 1 << 20;
    private static final int MOST_INDENT = 1024;
    private static final int NARRATION_CHARS = 200;

    private final Consumer<AgentEvent> events;
    private final int limit;

    /** The latest messages, joined by blank lines. One buffer is reused, so a flood of text can't grow the heap. */
    private final StringBuilder said = new StringBuilder();

    /** White space that will open a message if any words follow. */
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

    /** Where a raw {@code <think>} tag opens the model's reasoning. */
    public enum ThinkTags {
        IGNORED,
        /** Elsewhere it is more likely to be the subject of the answer. */
        AT_START,
        ANYWHERE
    }

    AnswerBuffer(Consumer<AgentEvent> events, int limit) {
        this.events = events;
        this.limit = limit;
    }

    /** A whole line's worth with a normal heap. An answer is copied several times on its way out. */
    static int limitForHeap() {
        return (int) Math.min(MOST_CHARS, Runtime.getRuntime().maxMemory() / 64);
    }

    public void splitThoughts(ThinkTags tags) {
        splitter = splitter(tags);
    }

    /** Adds to the present message, or starts one. */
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

    /** Whether the next words carry on the last message, which the model had to break off. */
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

    /** Makes the CLI's final text the answer, and passes it on only if no message has. */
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

    /** Starts the answer afresh with this text. Later messages add to it instead of replacing it. */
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

    /** Whether the messages before the answer say more than it does, and more than a line of narration. */
    public boolean isMostlyEarlier() {
        int answerChars = said.length() - answerStart;
        return !answerCut && charsPassedOn - answerChars > Math.max(answerChars, NARRATION_CHARS);
    }

    /** The answer's last characters, or all of a shorter one. */
    public String ending(int chars) {
        return said.substring(Math.max(answerStart, said.length() - chars));
    }

    /** Forgets that many of the answer's last characters. */
    public void dropEnding(int chars) {
        said.setLength(Math.max(answerStart, said.length() - chars));
    }

    /** The longest text that is kept. */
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
