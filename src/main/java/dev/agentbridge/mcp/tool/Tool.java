package dev.agentbridge.mcp.tool;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import org.jspecify.annotations.Nullable;

/** One MCP tool. Either half of a call may throw a {@link Refusal}, which the {@link Toolbox} logs and answers. */
public interface Tool {
    Definition definition();

    /** Runs in the order that calls arrived, and holds up the next one: leave anything slow to the result. */
    Pending start(Arguments arguments, Call call);

    /** What the log should say of a refused call. The arguments may be faulty. */
    default Asked asked(Arguments arguments) {
        return new Asked(null, null, 0);
    }

    /** Words a call that ended before any job began. */
    default Reply rejection(Status status, String reason) {
        return Reply.of(status, reason, "status: " + status.wireName());
    }

    record Asked(@Nullable String agent, @Nullable Access access, int taskChars) {}
}
