package dev.agentbridge.core.run;

import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Status;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came of running a {@link Check}.
 *
 * @param status {@code VERIFY_FAILED} only if the command ran and failed or timed out, and {@code FAILED} if it could
 *     not run
 * @param failure completes "The verify command ..."; null if the check passed
 * @param endedProcesses what the check left running, and that we ended
 */
record CheckResult(
        Status status,
        Outcome.Verification verification,
        @Nullable String failure,
        List<EndedProcess> endedProcesses,
        List<String> notes) {

    /** Adds the check to the outcome of an attempt that had succeeded, and fails that outcome if the check failed. */
    Outcome addedTo(Outcome attempt, boolean changesAreInWorkspace) {
        List<EndedProcess> ended = Stream.concat(attempt.ending().endedProcesses().stream(), endedProcesses.stream())
                .toList();
        Outcome checked = attempt.withEnding(attempt.ending().withEndedProcesses(ended))
                .withVerification(verification)
                .plusNotes(notes);
        return failure == null
                ? checked
                : checked.endedAs(
                        status,
                        "The agent finished, but the verify command " + failure + "."
                                + (changesAreInWorkspace ? " The changes are kept." : ""));
    }

    CheckResult plusNote(String note) {
        return new CheckResult(
                status,
                verification,
                failure,
                endedProcesses,
                Stream.concat(notes.stream(), Stream.of(note)).toList());
    }
}
