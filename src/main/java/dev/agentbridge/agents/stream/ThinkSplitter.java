package dev.agentbridge.agents.stream;

import dev.agentbridge.agents.stream.AnswerBuffer.ThinkTags;
import java.util.function.Consumer;

/** Separates raw {@code <think>} blocks from the text around them, wherever the pieces happen to be split. */
final class ThinkSplitter {
    private static final String OPEN = "<think>";
    private static final String CLOSE = "</think>";

    private final ThinkTags tags;
    private final Consumer<String> text;
    private final Consumer<String> thought;

    /** Text that is held back because it may turn out to be the start of a tag. */
    private String held = "";

    private boolean thinking;
    private boolean justThought;
    private boolean spoken;

    ThinkSplitter(ThinkTags tags, Consumer<String> text, Consumer<String> thought) {
        this.tags = tags;
        this.text = text;
        this.thought = thought;
    }

    void accept(String piece) {
        String input = held.isEmpty() ? piece : held + piece;
        held = "";
        int position = 0;
        while (position < input.length() && watching()) {
            String tag = thinking ? CLOSE : OPEN;
            int found = input.indexOf(tag, position);
            int end = found >= 0 ? found : partialTagStart(input, position, tag);
            pass(input.substring(position, end));
            position = end;
            if (!watching()) {
                break;
            }
            if (found < 0) {
                held = input.substring(end);
                return;
            }
            position += tag.length();
            justThought = thinking;
            thinking = !thinking;
        }
        pass(input.substring(position));
    }

    /** Ends the message, and with it any block that was left open. */
    void end() {
        pass(held);
        held = "";
        thinking = false;
        justThought = false;
        spoken = false;
    }

    private boolean watching() {
        return tags == ThinkTags.ANYWHERE || (tags == ThinkTags.AT_START && !spoken);
    }

    private void pass(String piece) {
        // White space between an opening think block and the answer is dropped.
        String shown = justThought && !spoken ? piece.stripLeading() : piece;
        if (shown.isEmpty()) {
            return;
        }
        if (thinking) {
            thought.accept(shown);
        } else {
            spoken = spoken || !shown.isBlank();
            text.accept(shown);
        }
    }

    private static int partialTagStart(String input, int from, String tag) {
        int start = input.lastIndexOf('<');
        return start >= from && tag.regionMatches(0, input, start, input.length() - start) ? start : input.length();
    }
}
