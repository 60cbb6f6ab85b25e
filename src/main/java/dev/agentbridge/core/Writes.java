package dev.agentbridge.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.run.Lander;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a write's diff, and undoes, redoes, applies or discards it. Each of those four is logged. */
final class Writes {
    private static final int LATEST_WRITES = 50;

    private final Jobs jobs;
    private final JobStore store;
    private final Workspaces workspaces;
    private final Copies copies;
    private final Policy policy;
    private final Disclosures disclosures;
    private final Lander lander;
    private final CallLog log;
    private final Clock clock;

    Writes(
            Jobs jobs,
            JobStore store,
            Workspaces workspaces,
            Copies copies,
            Policy policy,
            Disclosures disclosures,
            Lander lander,
            CallLog log,
            Clock clock) {
        this.jobs = jobs;
        this.store = store;
        this.workspaces = workspaces;
        this.copies = copies;
        this.policy = policy;
        this.disclosures = disclosures;
        this.lander = lander;
        this.log = log;
        this.clock = clock;
    }

    Optional<Page> diff(Outcome job, DiffRequest request, @Nullable String host, Redaction redaction) {
        requireEndedWrite(job);
        return workspaces.diff(job.jobId(), request, redaction).map(page -> {
            Disclosure disclosure = disclosures.toCaller(job, host);
            String text = disclosure.of(page.diff());
            return new Page(text + String.join("", disclosure.notes()), page.offset(), page.next(), page.total());
        });
    }

    void writeDiff(Outcome job, boolean applicable, OutputStream out) throws IOException {
        requireWrite(job);
        // A job that has yet to take its first snapshot has changed nothing.
        if (job.status() != Status.RUNNING || workspaces.lastUsed(job.jobId()).isAfter(Instant.MIN)) {
            workspaces.writeDiff(job.jobId(), applicable, out);
        }
    }

    /**
     * Refuses a host a patch that holds anything withheld from it. Leaving those parts out would make {@code git apply}
     * go wrong.
     */
    void requireNothingWithheld(Outcome job, String host) throws IOException {
        ByteArrayOutputStream patch = new ByteArrayOutputStream();
        writeDiff(job, false, patch);
        Path directory = Objects.requireNonNull(job.directory());
        Disclosure disclosure = disclosures.toCaller(job, host);
        String unused = disclosure.of(new Gathered.Diff(workspaces.root(directory), patch.toString(UTF_8)));
        disclosure.list().ifPresent(list -> {
            throw new Refusal("This patch would show an agent what is withheld from it: " + list
                    + ". Run the command in your own terminal, or read the rest with job_result.");
        });
    }

    WorkspaceReport undo(UndoRequest request, Supplier<Path> here, Cancellation cancellation) {
        Instant began = clock.instant();
        Outcome job = null;
        WorkspaceReport undo;
        try {
            String name = request.jobId();
            job = name == null
                    ? likeliest(request, here.get())
                    : jobs.named(name, here).current();
            if (!request.dryRun()) {
                policy.checkWritesEnabled();
            }
            requireEndedWrite(job);
            undo = workspaces.undo(job.jobId(), request, cancellation);
        } catch (Refusal refusal) {
            undo = WorkspaceReport.refused(request.operation(), refusal.getMessage());
        }
        if (!request.dryRun()) {
            record(job, undo, began);
        }
        return job == null ? undo : undo.withJobId(job.jobId());
    }

    WorkspaceReport apply(Outcome job, Consumer<String> progress, Cancellation cancellation) {
        return decide(Operation.APPLY, job, () -> lander.apply(job, progress, cancellation));
    }

    WorkspaceReport discard(Outcome job) {
        return decide(Operation.DISCARD, job, () -> {
            policy.checkNotDelegated();
            return copies.resultOf(job.jobId()).discard();
        });
    }

    private WorkspaceReport decide(Operation operation, Outcome job, Supplier<WorkspaceReport> decision) {
        Instant began = clock.instant();
        WorkspaceReport report;
        try {
            requireEndedWrite(job);
            if (!job.subject().isolation().usesCopy()) {
                throw new Refusal("Job " + job.jobId() + " wrote in place, so it holds nothing to " + operation.verb()
                        + ". Undo and redo work on its changes.");
            }
            report = decision.get();
        } catch (Refusal refusal) {
            report = WorkspaceReport.refused(operation, refusal.getMessage());
        }
        record(job, report, began);
        return report.withJobId(job.jobId());
    }

    /**
     * Picks the job when the user names none. An undo takes the write that reached the files last, and a redo the one
     * undone last.
     */
    private Outcome likeliest(UndoRequest request, Path here) {
        Stream<Outcome> writes = jobs.in(here)
                .filter(job -> (job.access().mayWrite() || !job.changedPaths().isEmpty())
                        && job.status() != Status.REFUSED
                        && (job.standing().isInWorkspace() || job.standing().canRedo()));
        Optional<Outcome> job = request.redo()
                ? writes.filter(write -> write.standing().canRedo())
                        .max(Comparator.comparing(write -> workspaces.lastUsed(write.jobId())))
                : writes.limit(LATEST_WRITES).max(Comparator.comparing(this::reachedWorkspace));
        return job.orElseThrow(
                () -> new Refusal("There is no " + (request.redo() ? "undone write to redo" : "write to undo") + " in "
                        + workspaces.root(here) + ". Name a job from `agent-bridge jobs`."));
    }

    /**
     * When the write's changes reached the workspace, which for an isolated job may be long after later jobs have
     * ended.
     */
    private Instant reachedWorkspace(Outcome write) {
        if (write.status() == Status.RUNNING) {
            return Instant.MAX;
        }
        return workspaces.writtenAt(write.jobId()).orElseGet(() -> JobStore.timeOf(write.jobId()));
    }

    private void record(@Nullable Outcome job, WorkspaceReport report, Instant began) {
        Warnings warnings = new Warnings();
        int undoneCountChange = 0;
        if (job != null) {
            Changes.Standing now = workspaces.standing(job.jobId()).orElse(job.standing());
            undoneCountChange = Boolean.compare(now != Changes.Standing.MADE, job.standing() != Changes.Standing.MADE);
            // An isolated job that was killed has no log row that counted its changes, so there is no count to correct.
            if (job.subject().isolation().usesCopy() && job.changedPaths().isEmpty()) {
                undoneCountChange = 0;
            }
            if (report.wrote() || report.result() == WorkspaceReport.Result.DISCARDED) {
                warnings.attempt("note what became of the job's changes", () -> store.noteStanding(job.jobId(), now));
            }
        }
        LogRow row = LogRow.ofReport(job, began, Duration.between(began, clock.instant()), report, undoneCountChange);
        warnings.attempt("write the log", () -> log.append(row));
    }

    /** A read counts as a write if it ended with its snapshots kept, as it does when it changed files or its server died. */
    private void requireWrite(Outcome job) {
        if (!job.access().mayWrite()
                && (job.status() == Status.RUNNING
                        || workspaces.standing(job.jobId()).isEmpty())) {
            throw new Refusal("Job " + job.jobId() + " ran in plan mode, so it has no diff or undo.");
        }
    }

    private void requireEndedWrite(Outcome job) {
        requireWrite(job);
        if (job.status() == Status.RUNNING) {
            throw new Refusal("Job " + job.jobId() + " is still running. Wait for it or cancel it first.");
        }
        job.requireKnown();
    }
}
