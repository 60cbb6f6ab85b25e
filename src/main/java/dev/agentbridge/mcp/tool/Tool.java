package dev.agentbridge.mcp.tool;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One MCP tool. Either half of a call may throw a {@link Refusal}, which the {@link Toolbox} logs and answers. */
public interface Tool {
    Definition definition();

    /** As it is listed for the client of this name. */
    default Definition definition(String client) {
        return definition();
    }

    /** Runs in the order that calls arrived, and holds up the next one: leave anything slow to the result. */
    Pending start(Arguments arguments, Call call);

    /** What the log should say of a refused call. The arguments may be faulty. */
    default Asked asked(Arguments arguments) {
        return new Asked(null, null, 0);
    }

    /** Whether the call may change files. */
    default boolean mayWrite(Arguments arguments) {
        return !definition().readOnly() && asked(arguments).access() != Access.READ;
    }

    /** Words a call that ended before any job began. */
    default Reply rejection(Status status, String reason) {
        return Reply.of(status, reason, "status: " + status.wireName());
    }

    /** A tool as {@code tools/list} shows it. */
    record Definition(String name, String description, boolean readOnly, List<Parameter<?>> parameters) {
        public Map<String, Object> inputSchema() {
            Map<String, Object> properties = new LinkedHashMap<>();
            List<String> required = new ArrayList<>();
            for (Parameter<?> parameter : parameters) {
                if (parameter.use() != Parameter.Use.UNLISTED) {
                    properties.put(parameter.name(), parameter.schema());
                }
                if (parameter.use() == Parameter.Use.REQUIRED) {
                    required.add(parameter.name());
                }
            }
            Map<String, Object> schema = new LinkedHashMap<>();
            schema.put("type", "object");
            schema.put("properties", properties);
            if (!required.isEmpty()) {
                schema.put("required", required);
            }
            return schema;
        }
    }

    /**
     * The circumstances of one call.
     *
     * @param client the name that the client gave itself
     * @param patience how long it may wait for a job before it answers {@code running}
     * @param longest the most that a caller may ask to wait, since its client would drop the call
     * @param cancellation fires when the client withdraws the request
     */
    record Call(String client, Duration patience, Duration longest, Cancellation cancellation) {
        public static final Duration UNLIMITED = ClientLimits.NONE.longestWait();

        /** A tool that has no way to poll asks for {@link #UNLIMITED}, and gets it. */
        public Call withPatience(Duration other) {
            boolean tooLong = !other.equals(UNLIMITED) && other.compareTo(longest) > 0;
            return new Call(client, tooLong ? longest : other, longest, cancellation);
        }
    }

    /** The half of a call that may take long. It runs exactly once, on a thread of its own. */
    @FunctionalInterface
    interface Pending {
        /** {@code progress} takes a line for the client's progress display. */
        Reply finish(Consumer<String> progress);
    }

    record Asked(@Nullable String agent, @Nullable Access access, int taskChars) {}
}
