package dev.agentbridge.core.run;

import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Session;
import dev.agentbridge.store.SessionStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records each session, so that a later call can continue one and its cost is counted once. */
public final class SessionLedger {
    private static final String STORE = "store the session, so it can't be continued";

    private final SessionStore store;
    private final Clock clock;

    public SessionLedger(SessionStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    /** Makes a new conversation resumable at once, in case the server dies, and holds it until the job ends. */
    void begun(Brief brief, Account account, AgentEvent.Started started, JobLocks.Acquired locks, RunningJob job) {
        String id = started.sessionId();
        if (id != null && !id.equals(brief.sessionId()) && brief.options().persistSession()) {
            job.warnings().attempt(STORE, () -> {
                locks.holdNewSession(id);
                Session session = session(brief, account, id, started.model(), job)
                        .withPlace(new Session.Place(locks.folder(), false, List.of()));
                Optional<SessionMove> move =
                        locks.move().filter(planned -> planned.from().agent().equals(session.agent()));
                if (move.isPresent()) {
                    saveMoved(move.get(), session, brief, job);
                } else {
                    store.save(session);
                }
            });
        }
    }

    /** Adds this turn and its cost to the stored session, and returns the ending with the cost of this turn alone. */
    Ending ended(Brief brief, Account account, Ending ending, RunningJob job) {
        Optional<Session> before = Optional.ofNullable(brief.sessionId()).flatMap(store::find);
        Double cost = ownCost(ending, before.map(Session::costUsd).orElse(0.0));
        String id = ending.sessionId();
        if (id != null && brief.options().persistSession()) {
            Session now = session(brief, account, id, ending.model(), job);
            Session earlier = before.orElse(now);
            Session asBegun = store.find(id).orElse(now);
            Session counted = now.with()
                    .createdAt(earlier.createdAt())
                    .isolatedJob(
                            brief.access().mayWrite()
                                    ? now.isolatedJob()
                                    : before.orElse(asBegun).isolatedJob())
                    .place(asBegun.place())
                    .turns(earlier.turns() + 1)
                    .costUsd(rounded(earlier.costUsd() + (cost == null ? 0 : cost)))
                    .build();
            job.warnings().attempt(STORE, () -> store.save(counted));
        }
        return ending.withUsage(ending.usage().withCostUsd(cost));
    }

    /** Ties the two sessions together, so that a caller who goes on with either id loses no turn and no held result. */
    private void saveMoved(SessionMove move, Session next, Brief brief, RunningJob job) throws IOException {
        Session old = move.from();
        String isolatedJob = brief.access().mayWrite() ? next.isolatedJob() : old.isolatedJob();
        List<String> told = move.turns().stream().map(Outcome::jobId).toList();
        List<String> all = Stream.concat(told.stream(), Stream.of(job.id())).toList();
        store.save(old.withIsolatedJob(isolatedJob)
                .withPlace(new Session.Place(old.place().folder(), true, all)));
        store.save(next.withIsolatedJob(isolatedJob)
                .withPlace(new Session.Place(next.place().folder(), false, told)));
    }

    private Session session(Brief brief, Account account, String id, @Nullable String reportedModel, RunningJob job) {
        Instant now = clock.instant();
        String model = brief.model() != null ? brief.model() : reportedModel;
        return new Session(
                id,
                account,
                brief.origin(),
                model,
                brief.model(),
                now,
                now,
                0,
                0,
                brief.isolated() ? job.id() : null,
                job.current().subject().sources(),
                Session.Place.UNKNOWN);
    }

    private static @Nullable Double ownCost(Ending ending, double earlierCost) {
        Double total = ending.sessionCostUsd();
        if (ending.usage().costUsd() != null || total == null) {
            return ending.usage().costUsd();
        }
        // If the total has shrunk, the CLI has begun to count from zero again.
        return rounded(total < earlierCost - 1e-9 ? total : total - earlierCost);
    }

    private static double rounded(double dollars) {
        return Math.round(dollars * 1e9) / 1e9;
    }
}
