package dev.agentbridge.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.core.admit.Disclosure;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.DecisionLog;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.workspace.Workspaces;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows a write's diff, and undoes or redoes it. */
final class Writes {
    private static final int LATEST_WRITES = 50;

    private final Jobs jobs;
    private final Workspaces workspaces;
    private final Policy policy;
    private final Disclosures disclosures;
    private final DecisionLog log;
    private final Clock clock;

    Writes(Jobs jobs, Workspaces workspaces, Policy policy, Disclosures disclosures, DecisionLog log, Clock clock) {
        this.jobs = jobs;
        this.workspaces = workspaces;
        this.policy = policy;
        this.disclosures = disclosures;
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
            job = name == null ? likeliest(request, here.get()) : jobs.names().withChanges(name, here);
            if (!request.dryRun()) {
                policy.permissions().checkWritesEnabled();
            }
            requireEndedWrite(job);
            undo = workspaces.undo(job.jobId(), request, cancellation);
        } catch (Refusal refusal) {
            undo = WorkspaceReport.refused(request.operation(), refusal.getMessage());
        }
        if (!request.dryRun()) {
            log.record(job, undo, began);
        }
        return job == null ? undo : undo.withJobId(job.jobId());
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

    /**
     * Refuses a read-only job, unless its snapshots were kept. They are if it changed files all the same, or if its
     * server died.
     */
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
