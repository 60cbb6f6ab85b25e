package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.function.UnaryOperator;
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
    /** True if the call may write to the one file that it names, and to no other. */
    public boolean writesItsPath() {
        return path != null && (kind == Kind.EDIT || kind == Kind.DELETE);
    }

    /**
     * True if the call may write to files that it doesn't name. That includes a move, which names only one of its two
     * paths.
     */
    public boolean mayWriteAnywhere() {
        return switch (kind) {
            case READ, SEARCH, THINK, FETCH, SWITCH_MODE -> false;
            case EDIT, DELETE, MOVE, EXECUTE, OTHER -> !writesItsPath();
        };
    }

    ToolCall withText(UnaryOperator<String> rewrite) {
        return withTitle(rewrite.apply(title))
                .withEdit(
                        edit == null
                                ? null
                                : new Edit(
                                        edit.oldText() == null ? null : rewrite.apply(edit.oldText()),
                                        rewrite.apply(edit.newText())));
    }

    /** The text that an edit replaces, and its replacement. {@code oldText} is null for a new file. */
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
