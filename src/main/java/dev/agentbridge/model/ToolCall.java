package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One use of a tool by an agent.
 *
 * @param title one short line for people, such as {@code Read src/Main.java}
 * @param path the file that it concerns, as the agent gave it
 */
@RecordBuilder
public record ToolCall(
        String id,
        Kind kind,
        String title,
        @Nullable String path,
        @Nullable Edit edit) implements ToolCallBuilder.With {
    /** {@code oldText} is null for a new file. */
    public record Edit(@Nullable String oldText, String newText) {}

    public enum Kind {
        READ,
        EDIT,
        DELETE,
        MOVE,
        SEARCH,
        EXECUTE,
        THINK,
        FETCH,
        SWITCH_MODE,
        OTHER
    }

    public enum Result {
        OK,
        FAILED,
        DENIED
    }
}
