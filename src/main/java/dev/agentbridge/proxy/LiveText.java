package dev.agentbridge.proxy;

import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.secret.StreamRedactor;

/** Shapes an agent's messages into one redacted block of text. */
final class LiveText {
    private final StreamRedactor redactor;
    private boolean spoke;

    LiveText(StreamRedactor redactor) {
        this.redactor = redactor;
    }

    /** The text to send for this event, which may be empty. */
    String on(AgentEvent event) {
        if (event instanceof AgentEvent.Text piece) {
            String gap = piece.startsMessage() && spoke ? redactor.flush() + "\n\n" : "";
            spoke = true;
            return gap + redactor.accept(piece.text());
        }
        return event instanceof AgentEvent.ToolStarted ? redactor.flush() : "";
    }

    /** What was held back, or the whole answer for a retry, which hears no events. */
    String finish(String answer) {
        return spoke ? redactor.flush() : answer;
    }
}
