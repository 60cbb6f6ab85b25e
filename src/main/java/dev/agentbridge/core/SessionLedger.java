package dev.agentbridge.core;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps the books of conversations, so that a later call can continue one and its cost is counted once. */
final class SessionLedger {
    private static final String STORE = "store the session, so it can't be continued";

    private final SessionStore store;

    SessionLedger(SessionStore store) {
        this.store = store;
    }

    /** A CLI may silently start afresh for an id that it doesn't know, so only ours are passed on. */
    Optional<Session> resumedBy(Brief brief) {
        String id = brief.sessionId();
        if (id == null) {
            return Optional.empty();
        }
        Session stored = store.find(id)
                .orElseThrow(
                        () -> new Refusal(
                                "session_id \"" + Excerpts.oneLine(id, 80)
                                        + "\" is not a session that agent-bridge started. Use the id from a receipt, or leave it out to start afresh."));
        if (!stored.agent().equals(brief.agent())) {
            throw new Refusal("session_id \"" + id + "\" is a conversation with "
                    + stored.agent() + ", not " + brief.agent()
                    + ". Use continue_from to move work between agents.");
        }
        return Optional.of(stored);
    }

    /** Makes a new conversation resumable at once, in case the server dies, and holds it until this turn ends. */
    void begun(Brief brief, AgentEvent.Started started, Turns.Turn turn, Warnings warnings) {
        String id = started.sessionId();
        if (id != null && !id.equals(brief.sessionId()) && brief.options().persistSession()) {
            warnings.attempt(STORE, () -> {
                FileMutex.tryAcquire(store.lockFile(id)).ifPresent(lock -> turn.hold(lock::close));
                store.save(after(brief, id, started.model(), null, 0, 0));
            });
        }
    }

    /** Counts the turn, and returns the ending with the cost of this call alone. */
    Ending ended(Brief brief, Ending ending, Warnings warnings) {
        Session before =
                Optional.ofNullable(brief.sessionId()).flatMap(store::find).orElse(null);

        Double cost = ownCost(ending, before == null ? 0 : before.costUsd());
        String id = ending.sessionId();
        if (id != null && brief.options().persistSession()) {
            warnings.attempt(
                    STORE, () -> store.save(after(brief, id, ending.model(), before, 1, cost == null ? 0 : cost)));
        }
        return ending.withUsage(ending.usage().withCostUsd(cost));
    }

    private static @Nullable Double ownCost(Ending ending, double earlierCost) {
        Double total = ending.sessionCostUsd();
        if (ending.usage().costUsd() != null || total == null) {
            return ending.usage().costUsd();
        }
        // A total that has shrunk was counted afresh.
        return rounded(total < earlierCost - 1e-9 ? total : total - earlierCost);
    }

    private static Session after(
            Brief brief, String id, @Nullable String reportedModel, @Nullable Session before, int turns, double cost) {
        Instant now = Instant.now();
        String model = brief.model() != null ? brief.model() : reportedModel;
        return before == null
                ? new Session(id, brief.agent(), brief.workingDirectory(), model, brief.model(), now, now, turns, cost)
                : new Session(
                        id,
                        brief.agent(),
                        brief.workingDirectory(),
                        model,
                        brief.model(),
                        before.createdAt(),
                        now,
                        before.turns() + turns,
                        rounded(before.costUsd() + cost));
    }

    private static double rounded(double dollars) {
        return Math.round(dollars * 1e9) / 1e9;
    }
}
