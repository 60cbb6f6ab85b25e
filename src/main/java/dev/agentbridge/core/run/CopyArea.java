package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.Copy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A private copy of the workspace. The agent gets the copy's paths, and whoever hears of its work the original's. */
final class CopyArea implements WorkArea {
    private static final Changes UNDER_WAY =
            Changes.unknown("The job's diff shows what it changed in its copy.").withStanding(Changes.Standing.HELD);
    private static final int MOST_NAMED = 5;

    private final RunningJob job;
    private final JobLocks.Held held;
    private final Lander lander;
    private final Policy policy;
    private final Copy copy;
    private final Relocation places;
    private Optional<Copy.Unmerged> unmerged = Optional.empty();
    /** The result has failed to land, so a next attempt needs it laid on the workspace as it is by then. */
    private boolean stale;
    /** Null while the copy may hold more than is stored. */
    private @Nullable Changes kept;

    private CopyArea(RunningJob job, JobLocks.Held held, Lander lander, Policy policy, Copy copy) {
        this.policy = policy;
        this.job = job;
        this.held = held;
        this.lander = lander;
        this.copy = copy;
        this.places = copy.places();
    }

    static CopyArea open(Brief brief, RunningJob job, JobLocks.Held held, Lander lander, Policy policy, Copy copy) {
        CopyArea area = new CopyArea(job, held, lander, policy, copy);
        job.report("copying the workspace");
        Optional.ofNullable(brief.follows()).ifPresent(lander.workspaces().copies()::refreshResult);
        copy.keepOutOfGit(policy.disclosures().withheldFromAnyAgent(brief.origin()));
        area.unmerged = copy.fill(job.id(), brief.follows(), job.cancellation());
        job.keep(UNDER_WAY);
        return area;
    }

    @Override
    public Ending runAgent(Brief brief, Observer observer, AgentStart agent) {
        held.regainSlot(job);
        String task;
        try {
            task = places.inCopy(brief.task());
            unmerged = stale ? copy.fill(job.id(), job.id(), job.cancellation()) : unmerged;
            stale = false;
        } catch (Refusal refusal) {
            return Ending.error(
                    job.cancellation().isCancelled() ? Status.CANCELLED : Status.FAILED, refusal.getMessage());
        }
        changing();
        Set<String> outside = Collections.synchronizedSet(new LinkedHashSet<>());
        Observer translating = Observer.of(
                event -> {
                    if (event instanceof AgentEvent.ToolFinished step
                            && step.result() != ToolCall.Result.DENIED
                            && outside.size() < MOST_NAMED
                            && places.namesOriginal(step.call().title() + " "
                                    + Objects.toString(step.call().path(), ""))) {
                        outside.add(Excerpts.oneLine(step.call().title(), 120));
                    }
                    observer.on(event.withText(places::inOriginal));
                },
                observer.approver());
        Ending ending = agent.run(
                        brief.withRelocation(places)
                                .withTask(task + guidance())
                                .withAttachments(withConflicts(brief.attachments())),
                        places.inCopy(brief.origin()),
                        translating)
                .withText(places::inOriginal);
        List<String> notes = new ArrayList<>(ending.notes());
        if (!outside.isEmpty()) {
            notes.add(
                    "These steps named the workspace itself instead of the copy, and what they did there is outside the diff and undo: "
                            + String.join("; ", outside) + ".");
        }
        if (ending.status() == Status.OK) {
            settleUnmerged().ifPresent(notes::add);
        }
        return ending.withNotes(notes);
    }

    @Override
    public Outcome runCheck(Brief brief, Outcome outcome, Cancellation cancellation) {
        changesSoFar();
        changing();
        return lander.verifier().checkIn(places, outcome, brief, job::report, cancellation);
    }

    /** A message that is waiting comes first, since a landing can't be steered. */
    @Override
    public Outcome deliver(Brief brief, Outcome outcome) {
        if (brief.isolation() == Isolation.HOLD || !job.steering().close()) {
            return outcome;
        }
        Changes result = changesSoFar();
        if (!result.recorded()) {
            return outcome.endedAs(
                    Status.FAILED, "The agent finished, but nothing has landed. " + String.join(" ", result.notes()));
        }
        if (result.files().isEmpty()) {
            return outcome;
        }
        job.keep(result);
        Lander.Landed landed;
        try {
            policy.checkApply(
                    brief.origin(),
                    result.files().stream().map(Changes.File::path).toList());
            landed = lander.workspaces()
                    .copies()
                    .resetConflict(job.id())
                    .map(doubt -> new Lander.Landed(doubt, outcome))
                    .orElseGet(
                            () -> lander.land(brief, outcome, copy, job::report, held::giveUpSlot, job.cancellation()));
        } catch (Refusal refusal) {
            landed = new Lander.Landed(
                    WorkspaceReport.of(
                            WorkspaceReport.Result.FAILED,
                            "The agent finished, but nothing has landed. " + refusal.getMessage()),
                    outcome);
        }
        kept = result.withStanding(lander.workspaces().standing(job.id()).orElse(Changes.Standing.HELD));
        WorkspaceReport report = landed.report();
        stale = report.status() != Status.OK;
        Outcome last = landed.outcome();
        return report.status() == Status.OK
                ? last
                : last.endedAs(
                        job.cancellation().isCancelled() ? Status.CANCELLED : report.status(), Receipt.of(report, 40));
    }

    @Override
    public Changes changesSoFar() {
        if (kept == null) {
            kept = copy.keep();
        }
        return kept;
    }

    @Override
    public String digest() {
        changesSoFar();
        return copy.digest();
    }

    /** A result without files holds nothing to decide about. */
    @Override
    public void close() {
        Changes last = changesSoFar();
        job.keep(last);
        if (last.standing() == Changes.Standing.HELD
                && last.recorded()
                && last.files().isEmpty()) {
            job.warnings().attempt("close the empty result", () -> {
                lander.workspaces().copies().settleEmpty(job.id());
                job.keep(last.withStanding(Changes.Standing.MADE));
            });
        }
    }

    /** Returns a note on what the agent has not made again. */
    private Optional<String> settleUnmerged() {
        List<String> dropped =
                new ArrayList<>(unmerged.map(Copy.Unmerged::paths).orElse(List.of()));
        if (!dropped.isEmpty()) {
            unmerged = Optional.empty();
            job.warnings().attempt("store the result", () -> copy.dropUnmerged(job.id()));
            changesSoFar().files().forEach(file -> dropped.remove(file.path()));
        }
        return dropped.isEmpty()
                ? Optional.empty()
                : Optional.of("The earlier changes to these did not merge, and the agent has not made them again: "
                        + some(dropped) + ".");
    }

    private static String some(List<String> paths) {
        return Excerpts.oneLine(String.join(", ", paths), 1000);
    }

    private void changing() {
        kept = null;
        job.keep(UNDER_WAY);
    }

    private String guidance() {
        return "\n\n(You are in a private copy of the user's project, "
                + Shell.quote(places.copy().toString())
                + ". Work there alone, and don't write that path into files."
                + " The files as you leave them are merged back; commits and ignored files are not. A top commit called \"The user's unfinished work\" holds what the user has not committed: don't reset past it.)"
                + unmerged.map(CopyArea::guidance).orElse("");
    }

    private static String guidance(Copy.Unmerged rest) {
        return "\n\nThe earlier changes are in the files again, except in " + some(rest.paths()) + "."
                + (rest.inDoubt()
                        ? " A git reset had removed the user's uncommitted work there. It is back: keep it, and make only your own edits again."
                        : "")
                + (rest.patch().isEmpty()
                        ? ""
                        : " The project has changed since, and the part of them in the attached diff conflicts. Make it again on the files as they are now, and keep what others have changed there.");
    }

    private List<Attachment> withConflicts(List<Attachment> attachments) {
        Stream<Attachment> conflicts = unmerged.stream()
                .filter(rest -> !rest.patch().isEmpty())
                .map(rest -> new Attachment.Diff(
                        "conflicting changes (diff" + (rest.isCut() ? ", cut short)" : ")"), rest.patch()));
        return Stream.concat(attachments.stream(), conflicts).toList();
    }
}
