package dev.agentbridge.core.job;

import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job's earlier attempts leave for its receipt. A later attempt may die before it has an answer, a session or a
 * check of its own, and the user then needs these to go on.
 */
final class EarlierAttempts {
    private String answer = "";
    private @Nullable Resumable session;
    private Outcome.@Nullable Verification failedCheck;

    private record Resumable(String agent, String id) {}

    void add(Outcome attempt) {
        Ending ending = attempt.ending();
        if (!ending.answer().isBlank()) {
            answer = ending.answer();
        }
        if (ending.sessionLost()) {
            session = null;
        } else if (ending.sessionId() != null) {
            session = new Resumable(attempt.agent(), ending.sessionId());
        }
        // A check that passed is never kept, because it says nothing about the files that a later attempt leaves.
        Outcome.Verification check = attempt.verification();
        if (check != null && attempt.status() != Status.CANCELLED) {
            failedCheck = check.passed() ? null : check;
        }
    }

    /** Fills in what the job's latest attempt lacks, and says in a note what came from an earlier one. */
    Outcome fillIn(Outcome latest) {
        if (latest.status() == Status.OK) {
            return latest;
        }
        Ending ending = latest.ending();
        Outcome.Verification check = latest.verification();
        List<String> notes = new ArrayList<>();
        // While a job runs, its answer is only its latest message, which may also be an earlier attempt's.
        if (ending.answer().isBlank() && !answer.isEmpty() && latest.status() != Status.RUNNING) {
            ending = ending.withAnswer(answer);
            notes.add("The answer is from an earlier attempt, because the last one gave none.");
        }
        if (ending.sessionId() == null && session != null && !ending.sessionLost()) {
            if (session.agent().equals(latest.agent())) {
                ending = ending.withSessionId(session.id());
            } else {
                notes.add("The earlier session with " + session.agent() + " is " + session.id() + ".");
            }
        }
        if (check == null && failedCheck != null) {
            check = failedCheck;
            notes.add("The check is from an earlier attempt, and has not run since.");
        }
        return latest.withEnding(ending).withVerification(check).plusNotes(notes);
    }
}
