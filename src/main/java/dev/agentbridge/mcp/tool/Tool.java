package dev.agentbridge.mcp.tool;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One MCP tool. A call has two halves, {@link #start} and {@link Pending#finish}. Either may throw a {@link Refusal},
 * which the {@link Toolbox} logs and turns into a reply.
 */
public interface Tool {
    Definition definition();

    /** Returns the definition that the client with this name is shown. */
    default Definition definition(String client) {
        return definition();
    }

    /**
     * Starts a call. Calls start in the order in which they arrived, and each delays the next, so anything slow belongs
     * in the {@link Pending} that this returns.
     */
    Pending start(Arguments arguments, Call call);

    /** Returns what to log about the call if it is refused. The arguments may be invalid. */
    default Asked asked(Arguments arguments) {
        return new Asked(null, null, 0);
    }

    /** Returns true if the call depends on where the client works, so that the client must be asked before it starts. */
    default boolean needsClientsDirectory(Arguments arguments) {
        return false;
    }

    /** Returns true if the call may change files. */
    default boolean mayWrite(Arguments arguments) {
        return !definition().readOnly() && asked(arguments).access() != Access.READ;
    }

    /** Builds the reply to a call that ended before any job began. */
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
     * @param patience how long the call may wait for a job before it answers {@code running}
     * @param longest the longest wait that a caller may ask for, because its client would drop a longer call
     * @param cancellation fires when the client cancels the call
     * @param directory where the client works, if it was asked and has left the default directory
     */
    record Call(
            String client,
            Duration patience,
            Duration longest,
            Cancellation cancellation,
            @Nullable Path directory) {
        public static final Duration UNLIMITED = ClientLimits.NONE.longestWait();

        /**
         * Returns this call with another wait, cut down to {@code longest}. {@link #UNLIMITED} is never cut down,
         * because it is for tools whose callers cannot fetch the answer later.
         */
        public Call withPatience(Duration other) {
            boolean tooLong = !other.equals(UNLIMITED) && other.compareTo(longest) > 0;
            return new Call(client, tooLong ? longest : other, longest, cancellation, directory);
        }
    }

    /** The half of a call that may take long. It runs exactly once, on a thread of its own. */
    @FunctionalInterface
    interface Pending {
        /** Finishes the call. {@code progress} takes lines for the client's progress display. */
        Reply finish(Consumer<String> progress);
    }

    record Asked(@Nullable String agent, @Nullable Access access, int taskChars) {}
}
