package dev.agentbridge.core.admit;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks up the session and the job that a request names, and so the directory in which it must run. */
public final class EarlierWorkFinder {
    private final SessionStore sessions;
    private final Jobs jobs;
    private final ContinuationPrompts continuations;
    private final Directories directories;

    public EarlierWorkFinder(
            SessionStore sessions, Jobs jobs, ContinuationPrompts continuations, Directories directories) {
        this.sessions = sessions;
        this.jobs = jobs;
        this.continuations = continuations;
        this.directories = directories;
    }

    EarlierWork of(JobRequest asked) {
        Optional<Session> session = Optional.ofNullable(asked.sessionId()).map(id -> session(id, asked.agent()));
        Optional<ContinuationPrompts.Earlier> continued = Optional.ofNullable(asked.continueFrom())
                .map(id -> continuations.earlier(
                        id, () -> Objects.requireNonNullElseGet(asked.directory(), () -> directories.resolve(null))));
        Optional<Outcome> before = continued
                .map(ContinuationPrompts.Earlier::job)
                .or(() -> session.map(Session::isolatedJob).flatMap(jobs::ifKept));
        before.ifPresent(Outcome::requireKnown);
        if (asked.role() != JobRequest.Role.QUEUED) {
            before.ifPresent(jobs::requireNoUnfinishedTask);
        }
        return new EarlierWork(
                session,
                continued,
                before.filter(job -> job.subject().isolation().usesCopy()));
    }

    /** Work goes on in the directory where it began, and a request that names another is refused. */
    Path directory(JobRequest asked, EarlierWork earlier) {
        Path named = asked.directory();
        Path chosen = named == null ? null : directories.existing(named, "The path");
        if (earlier.session().isPresent()) {
            chosen = tiedTo(earlier.session().get().directory(), chosen, "session", Advice.LEAVE_OUT_FOLDER_OR_SESSION);
        }
        if (earlier.continued().isPresent()) {
            chosen = tiedTo(earlier.continued().get().directory(), chosen, "job", Advice.LEAVE_OUT_FOLDER_OR_JOB);
        }
        if (chosen != null) {
            return chosen;
        }
        return asked.access().mayWrite() ? directories.resolve(null) : directories.forReading(null);
    }

    /** A CLI may silently start afresh for an id that it doesn't know, so only ids that we have stored are passed on. */
    private Session session(String id, String agent) {
        Session session = sessions.find(id).orElse(null);
        if (session == null) {
            throw new Refusal("\"" + Excerpts.oneLine(id, 80) + "\" is not a session that agent-bridge"
                    + " started. A job's receipt has its session's id. " + Advice.START_NEW_SESSION);
        }
        if (!session.agent().equals(agent) && !agent.equals(Target.AUTO)) {
            throw new Refusal("\"" + id + "\" is a conversation with " + session.agent() + ", not " + agent + ". "
                    + Advice.CONTINUE_ON_OTHER_AGENT);
        }
        return session;
    }

    private Path tiedTo(Path own, @Nullable Path chosen, String work, Advice advice) {
        Path directory = directories.existing(own, "The directory of that " + work);
        if (chosen != null && !chosen.equals(directory)) {
            throw new Refusal(
                    "That " + work + " belongs to " + directory + " and can't continue in " + chosen + ". " + advice);
        }
        return directory;
    }
}
