package dev.agentbridge.mcp.tool;

import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tool's result. It has no structured content, because Claude Code hides the text blocks from its model when there is
 * any.
 *
 * @param meta the facts of the reply in a form for programs; no model sees them
 */
public record Reply(List<String> blocks, boolean isError, Map<String, Object> meta) {
    /** Returns a reply that does not carry a job's facts. */
    public static Reply of(Status status, String... blocks) {
        return new Reply(List.of(blocks), status.isError(), Map.of("status", status.wireName()));
    }

    public static Reply about(Outcome outcome, List<String> blocks) {
        return new Reply(blocks, outcome.status().isError(), Receipt.facts(outcome));
    }

    /** Adds a field to {@code _meta}, unless the value is null. */
    public Reply with(String field, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        Map<String, Object> more = new LinkedHashMap<>(meta);
        more.put(field, value);
        return new Reply(blocks, isError, more);
    }

    /**
     * Adds a line to the receipt, which is the last block. If the only block is the answer, the line gets a new block.
     */
    Reply withNote(String note) {
        List<String> more = new ArrayList<>(blocks);
        more.add(more.size() > 1 ? more.remove(more.size() - 1) + "\n" + note : note);
        return new Reply(more, isError, meta);
    }
}
