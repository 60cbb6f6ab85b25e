package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.WriteLock;
import dev.agentbridge.workspace.copy.CheckedFiles;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.copy.Prospect;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when an {@link IsolatedResult} may land, at its job's end or on a later apply. It asks the policy, waits to be
 * the workspace's only writer, and runs the check on what would land, unless it has passed on just that. The result
 * itself does the rest.
 */
public final class Lander {
    /** How often a landing is tried while someone keeps saving files. Other writes wait meanwhile. */
    private static final int TRIES = 3;

    private static final String CHECKED_AGAIN = "Verify ran on the result as merged with your files as they are now.";
    private static final String CHECKED_ON_BRANCH = "Verify ran on the files of the new commit.";
    private static final String MISSED_EDITS = " It did not see the edits to other files that were saved while it ran.";
    private static final String FORCED = "Verify was not run, because the landing was forced.";
    private static final String FORCED_PAST_FAILURE = "Verify had failed on this result, and the landing was forced.";
    private static final String WHOLE_MAY_PASS = "It may still pass on the whole result, as merged with your files.";
    private static final String HAS_MARKERS = "Verify was not run. Run it when you have resolved the conflicts.";

    private final Jobs jobs;
    private final Workspaces workspaces;
    private final Copies copies;
    private final Verifier verifier;
    private final Policy policy;
    private final Disclosures disclosures;
    private final SlotLine line;

    /** What came of a landing. {@code recheck} is set if the check ran for it. */
    record Landed(WorkspaceReport report, @Nullable CheckResult recheck) {}

    /** A check, and the copy in which it can run. */
    record Recheck(Check check, Copy copy) {}

    /**
     * One result on its way into a workspace.
     *
     * @param title the message of the commit, if a branch is asked for
     * @param job the job that reports the progress, and whose cancel ends a wait or a check
     */
    record Delivery(IsolatedResult result, ApplyRequest request, Path directory, String title, RunningJob job) {}

    public Lander(
            Jobs jobs,
            Workspaces workspaces,
            Copies copies,
            Verifier verifier,
            Policy policy,
            Disclosures disclosures,
            SlotLine line) {
        this.jobs = jobs;
        this.workspaces = workspaces;
        this.copies = copies;
        this.verifier = verifier;
        this.policy = policy;
        this.disclosures = disclosures;
        this.line = line;
    }

    /** Lands the held result of a job that has ended. {@code check} is that job's, if it has one. */
    Landed byHand(Delivery delivery, @Nullable Check check) {
        checkRules(delivery);
        if (check == null) {
            return land(delivery, null, () -> {});
        }
        // A conflict is reported at once, without a wait for a free copy.
        Prospect prospect = delivery.result().prospect(delivery.request(), delivery.title());
        if (prospect.obstacle() != null) {
            return stopped(prospect, delivery);
        }
        if (delivery.request().force()) {
            String note = delivery.result().hasFailedCheck() ? FORCED_PAST_FAILURE : FORCED;
            Landed landed = land(delivery, null, () -> {});
            if (landed.report().status() != Status.OK || prospect.passedAlready()) {
                return landed;
            }
            delivery.result().noteLaterCheck(note);
            return new Landed(landed.report().plusNotes(List.of(note)), null);
        }
        RunningJob job = delivery.job();
        Copies.Wanted wanted = new Copies.Wanted(delivery.directory(), check.command(), null);
        try (Copy copy = copies.lend(wanted, line.slots(), job.cancellation(), () -> job.report(JobLocks.NO_COPY))
                .orElse(null)) {
            if (copy == null) {
                return cancelled(null);
            }
            copy.keepOutOfGit(disclosures.withheldFromAnyAgent(delivery.directory()));
            Landed landed = land(delivery, new Recheck(check, copy), () -> {});
            laterCheck(landed, delivery.request()).ifPresent(delivery.result()::noteLaterCheck);
            return landed;
        }
    }

    /**
     * Returns a sentence on how the check went at an apply. It goes into the receipt of the job whose result was
     * applied, because the check that this receipt shows is now out of date.
     */
    private static Optional<String> laterCheck(Landed landed, ApplyRequest request) {
        if (landed.report().effect() instanceof WorkspaceReport.CheckFailed failed) {
            return Optional.of("At a later apply, verify " + failed.failure() + " on "
                    + (request.isWhole()
                            ? "the result as merged with your files."
                            : "the part or the branch that was asked for."));
        }
        if (landed.report().status() != Status.OK) {
            return Optional.empty();
        }
        return landed.recheck() != null
                ? Optional.of("At a later apply, verify passed on the files that landed.")
                : Optional.of(HAS_MARKERS).filter(landed.report().notes()::contains);
    }

    /**
     * Lands a result when its job has succeeded.
     *
     * @param beforeWaiting runs if the landing has to wait for another writer
     */
    Landed atJobsEnd(Delivery delivery, @Nullable Recheck recheck, Runnable beforeWaiting) {
        checkRules(delivery);
        return land(delivery, recheck, beforeWaiting);
    }

    private void checkRules(Delivery delivery) {
        // The job's own list of paths would not do, since it is empty if the job was killed.
        policy.permissions().checkApply(delivery.directory(), delivery.result().pathsChosenBy(delivery.request()));
    }

    @SuppressWarnings("try")
    private Landed land(Delivery delivery, @Nullable Recheck recheck, Runnable beforeWaiting) {
        RunningJob job = delivery.job();
        Consumer<String> waiting = holder -> {
            beforeWaiting.run();
            job.report("waiting to land, for " + holder + ", which is writing in this workspace");
        };
        String label = "the landing of job " + delivery.result().jobId();
        try (WriteLock lock = workspaces
                .lock(delivery.directory(), label, job.cancellation(), waiting)
                .orElse(null)) {
            if (lock == null) {
                return cancelled(null);
            }
            for (int tries = 1; ; tries++) {
                Landed landed = tryToLand(delivery, recheck, tries == 1);
                if (landed.report().effect() instanceof WorkspaceReport.NotChecked
                        && !delivery.request().markers()) {
                    delivery.result().noteUnchecked();
                }
                if (tries == TRIES || !(landed.report().effect() instanceof WorkspaceReport.Overtaken)) {
                    return landed;
                }
            }
        }
    }

    /**
     * Checks the result as merged with the workspace, and lands it. If someone saves one of the result's files during
     * the check, the landing is always tried again. An edit to any other file causes only one more try, or nothing
     * could land while the user is typing. After that, such an edit is treated as if it had come just after the
     * landing.
     */
    private Landed tryToLand(Delivery delivery, @Nullable Recheck recheck, boolean isFirstTry) {
        IsolatedResult result = delivery.result();
        RunningJob job = delivery.job();
        if (job.cancellation().isCancelled()) {
            return cancelled(null);
        }
        result.takeEdits();
        Prospect prospect = result.prospect(delivery.request(), delivery.title());
        if (prospect.obstacle() != null) {
            return stopped(prospect, delivery);
        }
        if (recheck == null || prospect.passedAlready()) {
            job.report("landing");
            return new Landed(result.land(prospect), null);
        }
        if (prospect.hasMarkers()) {
            return result.hasFailedCheck()
                    ? notChecked("had failed on it, and can't run on files with conflict markers", null)
                    : new Landed(result.land(prospect).plusNotes(List.of(HAS_MARKERS)), null);
        }
        if (recheck.check().command().contains(Redaction.HIDDEN)) {
            return notChecked("contained a key, so it was not stored and can't run again", null);
        }

        job.report("merging with the workspace as it is now");
        Landed overtaken = new Landed(WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.Overtaken()), null);
        if (!recheck.copy().fillForCheck(result, prospect, job.cancellation())) {
            return overtaken;
        }
        CheckedFiles landing = recheck.copy().filesOf(result, delivery.request());
        CheckResult checked = verifier.inCopy(recheck.check(), recheck.copy(), job::report, job.cancellation());
        if (job.cancellation().isCancelled()) {
            return cancelled(checked);
        }
        String where = prospect.commit() == null ? CHECKED_AGAIN : CHECKED_ON_BRANCH;
        if (checked.status() == Status.VERIFY_FAILED) {
            if (delivery.request().isWhole()) {
                result.noteFailedCheck();
            }
            return new Landed(
                    WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.CheckFailed(failureOf(checked)))
                            .plusNotes(delivery.request().isWhole() ? List.of() : List.of(WHOLE_MAY_PASS)),
                    checked.plusNote(where));
        }
        if (checked.status() != Status.OK) {
            return notChecked(failureOf(checked), checked);
        }
        List<String> rewritten = landing.rewritten();
        if (!rewritten.isEmpty()) {
            return notChecked(
                    "rewrote " + Excerpts.oneLine(String.join(", ", rewritten), 500)
                            + " as it ran, so it did not pass on what would land. To land"
                            + " its version, open the result and run the command there",
                    checked);
        }
        boolean missedEdits = prospect.commit() == null && recheck.copy().isBehind();
        if (missedEdits && isFirstTry) {
            return overtaken;
        }
        result.takeEdits();
        job.report("landing");
        return new Landed(result.land(prospect), checked.plusNote(where + (missedEdits ? MISSED_EDITS : "")));
    }

    /** The report is stored, and any host may read it later, so it shows only the lines that every agent may see. */
    private Landed stopped(Prospect prospect, Delivery delivery) {
        WorkspaceReport report = withTitles(Objects.requireNonNull(prospect.obstacle()));
        Gathered.Diff lines = prospect.collidingLines();
        if (lines == null || lines.isEmpty()) {
            return new Landed(report, null);
        }
        try {
            Disclosure disclosure = disclosures.toAnyone(delivery.directory());
            WorkspaceReport.Conflict shown = new WorkspaceReport.Conflict(disclosure.of(lines));
            return new Landed(report.withEffect(shown).plusNotes(disclosure.notes()), null);
        } catch (Refusal unreadableRules) {
            return new Landed(
                    report.plusNotes(List.of("The lines are not shown. " + unreadableRules.getMessage())), null);
        }
    }

    /**
     * Adds the title of each later job that caused a conflict, since people know a job by its task. A job whose text
     * came from another repository is left out, because not every reader may see that.
     */
    private WorkspaceReport withTitles(WorkspaceReport conflict) {
        return conflict.plusNotes(conflict.items().stream()
                .flatMap(item -> Stream.ofNullable(item.reason()))
                .filter(reason -> reason.kind() == PathReason.Kind.CHANGED_BY_LATER_JOB)
                .map(PathReason::related)
                .distinct()
                .flatMap(id -> jobs.ifKept(id).stream())
                .filter(rival -> rival.subject().sources().isEmpty())
                .map(rival -> "Job " + rival.jobId() + " was asked: "
                        + rival.subject().title())
                .toList());
    }

    private static String failureOf(CheckResult check) {
        return Objects.requireNonNull(check.failure());
    }

    private static Landed notChecked(String why, @Nullable CheckResult check) {
        return new Landed(WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.NotChecked(why)), check);
    }

    private static Landed cancelled(@Nullable CheckResult check) {
        return new Landed(
                WorkspaceReport.refused(Operation.APPLY, "The landing was cancelled. Nothing has landed."), check);
    }
}
