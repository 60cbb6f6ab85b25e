package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The move of a conversation to a new session, because its agent can't find the old one in the folder where the job
 * runs. That happens on the way into a private copy and on the way back. The new session is told what was said so far.
 *
 * @param turns the conversation's jobs that are still kept, oldest first
 */
record SessionMove(Session from, List<Outcome> turns) {
    /**
     * Returns empty if the session can be resumed in this folder. It refuses if the session can't be, and none of its
     * jobs is kept.
     */
    static Optional<SessionMove> ifNeeded(Session session, Path folder, Admitted job, Jobs jobs) {
        Session.Place place = session.place();
        if (!place.isBehind() && beganIn(folder, session, job)) {
            return Optional.empty();
        }
        List<Outcome> turns = jobs.recent()
                .filter(turn -> turn.status().hasEnded() && belongsTo(session, turn))
                .sorted(Comparator.comparing(Outcome::createdAt))
                .toList();
        if (turns.isEmpty()) {
            boolean inWorkspace = !place.isBehind() && beganInWorkspace(session);
            throw new Refusal(session.agent() + " can't continue session " + session.id()
                    + " in the folder where this job runs, and the jobs that could tell a new session what was said are no longer kept. "
                    + (inWorkspace ? "To continue it, " + Advice.WRITE_IN_PLACE + ". Or leave" : "Leave")
                    + " " + Advice.RETELL_IN_TASK + ".");
        }
        return Optional.of(new SessionMove(session, turns));
    }

    /** Returns the job with the conversation so far in place of its session. */
    Admitted applyTo(Admitted job, ContinuationPrompts continuations) {
        return job.withBrief(continuations.retelling(job.brief().withSessionId(null), turns));
    }

    String note() {
        return from.agent()
                + " keeps a session in one folder, and a private copy is another. So this job began a new session, with the tasks and answers of "
                + Excerpts.count(turns.size(), "earlier job") + " but not their tool calls.";
    }

    private static boolean beganIn(Path folder, Session session, Admitted job) {
        if (session.place().folder() != null) {
            return session.place().folder().equals(folder);
        }
        // A session of an earlier release has no stored folder. An isolated job always gets the copy of the job that it
        // follows, so it is in the session's folder if it follows the session's own job.
        return job.brief().isolated()
                ? session.isolatedJob() != null && session.isolatedJob().equals(job.follows())
                : beganInWorkspace(session);
    }

    private static boolean beganInWorkspace(Session session) {
        Path folder = session.place().folder();
        return folder == null ? session.isolatedJob() == null : folder.equals(session.directory());
    }

    private static boolean belongsTo(Session session, Outcome job) {
        return session.place().otherJobs().contains(job.jobId())
                || (session.id().equals(job.ending().sessionId())
                        && session.directory().equals(job.directory()));
    }
}
