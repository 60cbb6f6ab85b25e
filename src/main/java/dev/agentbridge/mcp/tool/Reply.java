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
 * A tool's result. It has text blocks only, because Claude Code hides them from its model when structured content is
 * present.
 *
 * @param meta the same facts for programs, which no model sees
 */
public record Reply(List<String> blocks, boolean isError, Map<String, Object> meta) {
    /** A reply that concerns no job. */
    public static Reply of(Status status, String... blocks) {
        return new Reply(List.of(blocks), status.isError(), Map.of("status", status.wireName()));
    }

    public static Reply about(Outcome outcome, List<String> blocks) {
        return new Reply(blocks, outcome.status().isError(), Receipt.facts(outcome));
    }

    /** Adds a field to {@code _meta} when its value is known. */
    public Reply with(String field, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        Map<String, Object> more = new LinkedHashMap<>(meta);
        more.put(field, value);
        return new Reply(blocks, isError, more);
    }

    /** Adds a line to the receipt. A lone block is the answer, which stays as it is. */
    Reply withNote(String note) {
        List<String> more = new ArrayList<>(blocks);
        more.add(more.size() > 1 ? more.remove(more.size() - 1) + "\n" + note : note);
        return new Reply(more, isError, meta);
    }
}
