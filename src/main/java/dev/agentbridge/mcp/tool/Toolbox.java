package dev.agentbridge.mcp.tool;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Cancellation;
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

/**
 * The tools on offer, and what every call to one goes through: the checks, and an answer whatever goes wrong.
 *
 * @param patience gives the wait for a client's name, and refuses while one of the door's settings is faulty
 */
public record Toolbox(
        List<Tool> tools,
        Function<String, Duration> patience,
        Function<String, Optional<ClientLimits>> limits,
        RefusalLog refusals) {
    /** Hears of each call that the door itself turns down. */
    @FunctionalInterface
    public interface RefusalLog {
        /** Returns the id that the log knows the call by. */
        String refused(String tool, Tool.Asked asked, String reason);
    }

    public Optional<Tool> find(String name) {
        return tools.stream()
                .filter(tool -> tool.definition().name().equals(name))
                .findFirst();
    }

    public Pending start(
            Tool tool, Map<String, Object> sent, String client, Map<String, Object> meta, Cancellation cancellation) {
        long began = System.nanoTime();
        Arguments arguments = new Arguments(tool.definition(), sent);
        Tool.Asked asked = tool.asked(arguments);
        Pending pending = begin(tool, arguments, asked, client, meta, cancellation);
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
            Cancellation cancellation) {
        try {
            Duration usual = patience.apply(client);
            Optional<ClientLimits> limited = limits.apply(client);
            // A user who has set a longer wait has raised the client's limit too.
            Duration longest = limited.map(own -> Collections.max(List.of(own.longestWait(), usual)))
                    .orElse(Call.UNLIMITED);
            Call call = new Call(client, usual, longest, cancellation);
            // A definition may read the rules files, and only an unknown argument needs them all.
            List<String> ourNames = arguments.ignored().isEmpty()
                    ? List.of()
                    : tools.stream()
                            .flatMap(each -> each.definition().parameters().stream())
                            .map(Parameter::name)
                            .toList();
            arguments.check(tool.definition().readOnly() || asked.access() == Access.READ, ourNames);
            if (limited.isPresent() && limited.get().isReadOnly().test(meta) && tool.mayWrite(arguments)) {
                throw new Refusal(
                        "Your own sandbox is read-only, so nothing may write for you. Use plan mode, or ask the user to let you write.");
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
