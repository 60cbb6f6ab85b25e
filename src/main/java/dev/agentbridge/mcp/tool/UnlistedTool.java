package dev.agentbridge.mcp.tool;

import dev.agentbridge.model.Cancellation;
import java.util.List;
import java.util.Map;

/** A tool that the client's program calls, and that its model is never shown. It may put questions to the user. */
public interface UnlistedTool {
    String name();

    /**
     * Loads what a call needs, so that the first one is quick. It is called on a thread of its own when a client lists
     * the tools. Returns false if that client never calls this tool.
     */
    default boolean warmUp(String client) {
        return false;
    }

    /** Returns the result's text. Each call has a thread of its own, and may take days. */
    String call(Call call);

    /**
     * One call.
     *
     * @param client the name that the client gave itself
     * @param cancellation fires when the client cancels the call. The tool may fire it too, to give up on a question
     */
    record Call(
            String client,
            Map<String, Object> arguments,
            Map<String, Object> meta,
            User user,
            Cancellation cancellation) {}

    @FunctionalInterface
    interface User {
        /** Shows a menu, and waits until the user has dealt with it or the call is cancelled. */
        Answer choose(String title, String question, List<String> choices);
    }

    sealed interface Answer {
        /** The user took the choice at this index. */
        record Chosen(int index) implements Answer {}

        /** The user closed the menu. */
        record Dismissed() implements Answer {}

        /** The client turned the question down, perhaps without showing it. */
        record Declined() implements Answer {}
    }
}
