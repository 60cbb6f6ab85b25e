package dev.agentbridge.mcp.tool;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.secret.Redaction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Holds the tools on offer, and runs every call to them: it checks the call, and replies whatever goes wrong. */
public final class Toolbox {
    private final List<Tool> tools;
    private final Function<String, Duration> patience;
    private final Function<String, Optional<ClientLimits>> limits;
    private final RefusalLog refusals;

    /** Logs each call that the door itself refuses. */
    @FunctionalInterface
    public interface RefusalLog {
        /** Logs the call, and returns the id that it has in the log. */
        String refused(String tool, Tool.Asked asked, String reason);
    }

    /**
     * Creates a toolbox.
     *
     * @param patience returns how long a call from the named client may wait. It throws a {@link Refusal} if one of
     *     the door's settings is invalid
     * @param limits returns the named client's limits, if we know them
     */
    public Toolbox(
            List<Tool> tools,
            Function<String, Duration> patience,
            Function<String, Optional<ClientLimits>> limits,
            RefusalLog refusals) {
        this.tools = tools;
        this.patience = patience;
        this.limits = limits;
        this.refusals = refusals;
    }

    public List<Tool> tools() {
        return tools;
    }

    public Optional<Tool> find(String name) {
        return tools.stream()
                .filter(tool -> tool.definition().name().equals(name))
                .findFirst();
    }

    public boolean needsClientsDirectory(String name, Map<String, Object> sent) {
        return find(name)
                .filter(tool -> tool.needsClientsDirectory(new Arguments(tool.definition(), sent)))
                .isPresent();
    }

    public Pending start(
            Tool tool, Map<String, Object> sent, String client, Map<String, Object> meta, CallContext context) {
        long began = System.nanoTime();
        Arguments arguments = new Arguments(tool.definition(), sent);
        Tool.Asked asked = tool.asked(arguments);
        Pending pending = begin(tool, arguments, asked, client, meta, context);
        return progress -> {
            Reply reply = finish(tool, asked, pending, progress);
            return reply.meta().containsKey("durationMs")
                    ? reply
                    : reply.with("durationMs", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        };
    }

    private Pending begin(
            Tool tool,
            Arguments arguments,
            Tool.Asked asked,
            String client,
            Map<String, Object> meta,
            CallContext context) {
        try {
            Duration usual = patience.apply(client);
            Optional<ClientLimits> limited = limits.apply(client);
            // If the user has set a longer wait, we assume that they have raised the client's time limit too.
            Duration longest = limited.map(own -> Collections.max(List.of(own.longestWait(), usual)))
                    .orElse(Call.UNLIMITED);
            Call call = new Call(client, usual, longest, context.cancellation(), context.directory());
            // Building a definition may read the rules files, so we build them all only if there is an unknown
            // argument.
            List<String> ourNames = arguments.ignored().isEmpty()
                    ? List.of()
                    : tools.stream()
                            .flatMap(each -> each.definition().parameters().stream())
                            .map(Parameter::name)
                            .toList();
            arguments.check(tool.definition().readOnly() || asked.access() == Access.READ, ourNames);
            if (limited.isPresent() && limited.get().isReadOnly().test(meta) && tool.mayWrite(arguments)) {
                throw new Refusal(
                        "Your own sandbox is read-only, so another agent may not write for you. Use plan mode, or ask the user to let you write.");
            }
            Pending pending = tool.start(arguments, call);
            return progress -> {
                Reply reply = pending.finish(progress);
                return arguments.ignored().map(reply::withNote).orElse(reply);
            };
        } catch (RuntimeException | Error e) {
            return progress -> {
                throw e;
            };
        }
    }

    private Reply finish(Tool tool, Tool.Asked asked, Pending pending, Consumer<String> progress) {
        String name = tool.definition().name();
        try {
            return pending.finish(progress);
        } catch (Refusal refusal) {
            String reason = Redaction.hideKeys(refusal.getMessage());
            return tool.rejection(Status.REFUSED, reason).with("jobId", refusals.refused(name, asked, reason));
        } catch (RuntimeException | Error e) {
            LoggerFactory.getLogger(Toolbox.class).error("{} failed", name, e);
            return tool.rejection(
                    Status.FAILED,
                    "agent-bridge itself failed, and its stderr has the details: " + Redaction.hideKeys(e.toString()));
        }
    }
}
