package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.NamedPaths;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.undo.Restorer;
import dev.agentbridge.workspace.undo.Undoer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Writes what a {@link Prospect} foresaw, into the user's files or to a branch. It also undoes a landing of only a part. */
final class LandingWriter {
    private final String jobId;
    private final LockedFolder folder;
    private final LockedResult result;
    private final ResultTools tools;

    LandingWriter(String jobId, LockedFolder folder, ResultTools tools) {
        this.jobId = jobId;
        this.folder = folder;
        this.result = new LockedResult(folder, tools);
        this.tools = tools;
    }

    WorkspaceReport land(Prospect prospect) throws IOException {
        LandingPlan plan = new LandingPlan(jobId, prospect.request(), folder, tools);
        if (plan.reasonToHold().isPresent()) {
            return applied(new WorkspaceReport.Overtaken());
        }
        WorkspaceReport.OtherBranch moved = plan.otherBranch().orElse(null);
        WriteRecord.ResultRecord before = result.record();
        Set<BytePath> marked = prospect.hasMarkers() ? plan.marked(plan.merge().landing()) : Set.of();
        WorkspaceReport report = prospect.commit() == null ? merge(plan, prospect) : branch(plan, prospect);
        if (report.status().isError()) {
            return report;
        }
        List<String> notes = new ArrayList<>(result.record().allLandingNotes());
        notes.removeAll(before.allLandingNotes());
        Optional.ofNullable(before.opened()).ifPresent(opened -> notes.addAll(opened.notes()));
        List<BytePath> reset = before.doubtful().stream()
                .map(BytePath::new)
                .filter(Set.copyOf(plan.chosenChanges().delta().files())::contains)
                .toList();
        if (!reset.isEmpty() && prospect.commit() == null) {
            notes.add("The agent had reset git or changed branch, so this may have taken your own work out of "
                    + BytePath.list(reset) + ". Undo brings that back.");
        }
        if (!marked.isEmpty()) {
            result.note("These landed with conflict markers, for you to resolve: " + BytePath.list(marked) + ".");
        }
        return report.withOtherBranch(moved).plusNotes(notes);
    }

    /** Undoes what has landed of a result that is partly landed, which is then held again. */
    WorkspaceReport takeBack(UndoRequest request) throws IOException {
        WriteRecord record = folder.record();
        WorkspaceReport undo = new Undoer(folder, record, request, tools.git(), tools.limits(), tools.beforeEachStep())
                .attempt(List.of());
        if (undo.status().isError() || request.dryRun()) {
            return undo;
        }
        result.holdAgain(NamedPaths.in(
                StoredChanges.read(folder).delta(),
                request.paths(),
                Workspace.of(record).root(),
                request.typedIn()));
        return undo.withHeldAgain(true);
    }

    private WorkspaceReport merge(LandingPlan plan, Prospect prospect) throws IOException {
        WaitingChanges.Possible possible = plan.merge();
        Landing landing = possible.landing();
        if (!landing.conflicts().isEmpty() || !landing.digest().equals(prospect.digest())) {
            return applied(new WorkspaceReport.Overtaken());
        }
        landing.prepare();
        boolean followsCutOff = result.isCutOff();
        List<WorkspaceReport.Item> items = plan.report(possible);
        Delta written = landing.changesWith(plan.waiting().written());

        result.startLanding(written);
        try {
            landing.write();
        } catch (IOException e) {
            return afterFailure(e);
        }
        if (landing.covered().containsAll(plan.waiting().all().delta().files())) {
            result.finishLanding(Heads.in(Workspace.of(folder.record()), landing.found(), tools.git()));
        } else {
            result.finishPart(landing.covered(), followsCutOff);
            if (!possible.leftOut().isEmpty()) {
                result.update(record -> record.withObstacle(Hold.Reason.COLLIDING_FILES));
            }
        }
        int files = (followsCutOff ? written : landing.changes()).files().size();
        return applied(new WorkspaceReport.Done(files)).withItems(items);
    }

    /** A landing that fails is taken back, unless that would take an earlier part with it, which the user may want to keep. */
    private WorkspaceReport afterFailure(IOException failure) throws IOException {
        if (!result.landed().delta().files().isEmpty()
                || takeBack(UndoRequest.of(null)).status().isError()) {
            return applied(new WorkspaceReport.Stopped(IoErrors.describe(failure)));
        }
        return applied(
                failure instanceof Restorer.ChangedMeanwhile
                        ? new WorkspaceReport.Overtaken()
                        : new WorkspaceReport.RolledBack(IoErrors.describe(failure)));
    }

    private WorkspaceReport branch(LandingPlan plan, Prospect prospect) throws IOException {
        if (!plan.chosenChanges().digest().equals(prospect.digest())) {
            return applied(new WorkspaceReport.Overtaken());
        }
        String name = Objects.requireNonNull(prospect.request().branch());
        String commit = Objects.requireNonNull(prospect.commit());
        Set<BytePath> taken = Set.copyOf(plan.chosenChanges().delta().files());
        List<BytePath> rest = plan.waiting().all().delta().files().stream()
                .filter(path -> !taken.contains(path))
                .toList();

        result.update(record -> record.withPublishing(new WriteRecord.BranchRecord(name, commit, prospect.digest())));
        tools.beforeEachStep().run();
        plan.branch().publish(commit);
        tools.beforeEachStep().run();
        result.update(record -> record.withBranches(Stream.concat(record.allBranches().stream(), Stream.of(name))
                .distinct()
                .toList()));
        if (rest.isEmpty()) {
            result.finishOnBranch();
        } else {
            for (Part part : List.of(Part.BEFORE_OPENING, Part.FOUNDATION)) {
                ResultChanges.read(folder, part)
                        .only(path -> !taken.contains(path))
                        .write(folder, part);
            }
            WriteRecord.OpenedRecord opened = result.record().opened();
            if (opened != null) {
                result.update(record -> record.withOpened(
                        OpenedResult.afterBranching(opened, plan.chosenChanges().delta())));
            }
            result.revise(result.whole().only(path -> !taken.contains(path)), List.of());
        }
        return applied(new WorkspaceReport.Branched(name, commit.substring(0, 10), taken.size()))
                .withItems(LandingPlan.stillHeld(rest, Map.of()));
    }

    private static WorkspaceReport applied(WorkspaceReport.Effect effect) {
        return WorkspaceReport.of(Operation.APPLY, effect);
    }
}
