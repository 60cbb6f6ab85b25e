package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Rules;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The session and the job that a request continues, if it names any, and what the request inherits from them.
 *
 * @param continued the job that {@code continue_from} names
 * @param isolatedJob the isolated job that the request follows, whether it names that job or only its session
 */
record EarlierWork(
        Optional<Session> session, Optional<ContinuationPrompts.Earlier> continued, Optional<Outcome> isolatedJob) {

    /** The model that was named, or else the one that the session was started with. */
    @Nullable
    String model(JobRequest asked) {
        return asked.model() != null
                ? asked.model()
                : session.map(Session::requestedModel).orElse(null);
    }

    /**
     * Returns the account that the work stays on: its session's, or that of the job it continues with the same agent. A
     * person may name another account for a job that is continued, but no other can open the session.
     */
    Optional<Account> account(JobRequest asked, Agents agents) {
        if (asked.account() == null) {
            return accountWith(asked.agent(), agents);
        }
        Optional<Account> ofSession = session.flatMap(Session::knownAccount).map(agents.accounts()::withName);
        if (ofSession.isPresent() && !asked.account().equals(ofSession.get().name())) {
            throw new Refusal("That session belongs to "
                    + (ofSession.get().name() == null
                            ? "another login"
                            : ofSession.get().label()) + ", and can't continue on "
                    + Excerpts.oneLine(asked.target().plan(), 60) + ". Leave out the account, or the session.");
        }
        return ofSession;
    }

    /** Returns the account on which this vendor has had the work so far, if it has. */
    Optional<Account> accountWith(String vendor, Agents agents) {
        return session.map(earlier ->
                        earlier.accountOr(agents.named(earlier.agent()).account()))
                .or(() -> continuedJob().map(Outcome::account))
                .filter(account -> account.vendor().equals(vendor))
                .map(account -> agents.accounts().withName(account));
    }

    /** A write keeps the check of the unfinished job before it, or it could end {@code ok} with that check still failing. */
    @Nullable
    String verify(JobRequest asked) {
        Optional<Outcome> unfinished = continuedJob().or(this::held);
        if (asked.verify() != null || !asked.access().mayWrite() || unfinished.isEmpty()) {
            return asked.verify();
        }
        String inherited = unfinished.get().subject().verify();
        if (inherited != null && inherited.contains(Redaction.HIDDEN)) {
            throw new Refusal("Job " + unfinished.get().jobId() + "'s check held a key, which was not stored. "
                    + Advice.REPEAT_CHECK);
        }
        return inherited;
    }

    /** A write that follows an isolated job is isolated too, unless it says otherwise, or it would lack that job's result. */
    Isolation isolation(JobRequest asked, Rules user) {
        if (!asked.access().mayWrite()) {
            if (asked.isolation().usesCopy()) {
                throw new Refusal(
                        "isolate and hold are for mode \"write\". A read-only call changes nothing, so leave them out.");
            }
            return Isolation.NONE;
        }
        return asked.isolation() != Isolation.USUAL
                ? asked.isolation()
                : isolatedJob
                        .map(job -> job.subject().isolation())
                        .orElse(user.isolate() ? Isolation.LAND : Isolation.NONE);
    }

    /** The other folders whose rules apply to this request, or to the work that it continues. */
    List<Path> sources(JobRequest asked) {
        return Stream.of(
                        asked.sources(),
                        continuedJob().map(job -> job.subject().sources()).orElse(List.of()),
                        session.map(Session::sources).orElse(List.of()))
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** Warns in the receipt where the job goes on differently from how the caller may expect. */
    List<String> notes(JobRequest asked, Isolation isolation) {
        List<String> notes = new ArrayList<>();
        if (!isolation.usesCopy()) {
            held().ifPresent(job -> notes.add(
                    "This job ran in the workspace itself, without the result that job " + job.jobId() + " holds."));
        }
        if (!asked.access().mayWrite()
                && continuedJob().filter(job -> job.access().mayWrite()).isPresent()) {
            notes.add(
                    "The job that this continues was a write, but this one ran in plan mode, so nothing was changed.");
        }
        return notes;
    }

    Optional<Outcome> continuedJob() {
        return continued.map(ContinuationPrompts.Earlier::job);
    }

    private Optional<Outcome> held() {
        return isolatedJob.filter(job -> job.standing().canApply());
    }
}
