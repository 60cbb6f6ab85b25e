package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.model.WorkspaceReport.Operation;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** Decides what one request would land, and what stands in its way. It writes to none of the user's files. */
final class LandingPlan {
    private final ApplyRequest request;
    private final LockedFolder folder;
    private final WriteRecord record;
    private final WaitingChanges waiting;
    private final Predicate<BytePath> chosen;
    private final ResultTools tools;
    private final GitDoubts doubts;

    /** The commit that a new branch is to start from, if that has the result's {@link Foundation}. */
    private final @Nullable String parent;

    LandingPlan(String jobId, ApplyRequest request, LockedFolder folder, ResultTools tools) throws IOException {
        this.request = request;
        this.folder = folder;
        this.tools = tools;
        record = folder.record();
        Optional<Foundation.Committed> below =
                request.branch() != null && request.paths().isEmpty() ? Foundation.onBranch(folder) : Optional.empty();
        parent = below.isPresent() ? branch().parentOn(below.get().branch()).orElse(null) : null;
        // HEAD may lack a foundation that has landed since the job began, so a new branch gets that too.
        ResultChanges onParent =
                parent == null ? ResultChanges.NONE : below.orElseThrow().changes();
        waiting = new WaitingChanges(
                jobId, folder, request.branch() == null ? Foundation.inWorkspace(folder) : onParent, tools);
        waiting.existingRoot();
        chosen = waiting.chosenBy(request);
        doubts = new GitDoubts(record, chosenChanges().delta().files(), tools.git());
    }

    WaitingChanges waiting() {
        return waiting;
    }

    ResultChanges chosenChanges() {
        return waiting.all().only(chosen);
    }

    /** Works out what landing would do. If a branch is asked for, {@code title} is the message of its commit. */
    Prospect prospect(String title) throws IOException {
        BranchCommit branch = request.branch() == null ? null : branch();
        if (request.branch() != null) {
            Optional<String> published = publishedBeforeAKill();
            if (published.isPresent()) {
                return new Prospect(
                        request, null, null, false, true, chosenChanges().digest(), published.get());
            }
            new BranchNames(Workspace.of(record), tools).requireNew(request.branch());
        }
        Optional<WorkspaceReport> reason = reasonToHold();
        if (reason.isPresent()) {
            return Prospect.stoppedBy(reason.get(), null, request);
        }
        if (branch != null) {
            BranchCommit.Made made = branch.make(waiting, chosen, parent, title, folder.scratch());
            return made.conflicts().isEmpty()
                    ? new Prospect(
                            request, null, null, false, false, chosenChanges().digest(), made.commit())
                    : Prospect.stoppedBy(conflictIn(made.conflicts()), null, request);
        }
        Landing landing = merge().landing();
        if (!landing.conflicts().isEmpty()) {
            Collisions collisions = new Collisions(folder, tools, waiting);
            return Prospect.stoppedBy(conflictIn(collisions.blamed(landing)), collisions.lines(landing), request);
        }
        return new Prospect(request, null, null, !marked(landing).isEmpty(), passedAlready(), landing.digest(), null);
    }

    BranchCommit branch() throws IOException {
        return new BranchCommit(Workspace.of(record), Objects.requireNonNull(request.branch()), tools);
    }

    /** Returns the commit of these very changes, if an earlier apply made the branch and died before it could note that. */
    private Optional<String> publishedBeforeAKill() throws IOException {
        WriteRecord.BranchRecord last = record.result().publishing();
        return last != null
                        && last.name().equals(request.branch())
                        && last.digest().equals(chosenChanges().digest())
                ? branch().tipOf(last.name()).filter(last.commit()::equals)
                : Optional.empty();
    }

    /** Returns what keeps the result out of the workspace even if it merges. */
    Optional<WorkspaceReport> reasonToHold() throws IOException {
        Optional<? extends WorkspaceReport.Doubt> doubt = doubts.openOperation();
        if (doubt.isEmpty() && !request.byHand()) {
            doubt = doubts.otherBranch();
        }
        if (doubt.isPresent()) {
            return Optional.of(WorkspaceReport.of(Operation.APPLY, doubt.get()));
        }
        Map<BytePath, PathReason> paths = new TreeMap<>();
        if (!request.byHand()) {
            // Part of the result may be only the loss of the user's own work, so a person has to look at it first.
            record.result().doubtful().stream()
                    .map(BytePath::new)
                    .forEach(name -> paths.put(name, PathReason.of(PathReason.Kind.RESET_PAST_USERS_WORK)));
        }
        WriteRecord.OpenedRecord opened = record.result().opened();
        if (opened != null && !request.markers()) {
            PathReason why = new PathReason(
                    PathReason.Kind.UNRESOLVED_MARKERS, Path.of(opened.folder()).toString());
            unresolved().forEach(name -> paths.put(name, why));
        }
        return paths.isEmpty() ? Optional.empty() : Optional.of(conflictIn(paths));
    }

    /** A person who applies a result has chosen the branch, but may have forgotten where the job began. */
    Optional<WorkspaceReport.OtherBranch> otherBranch() throws IOException {
        return request.byHand() ? doubts.otherBranch() : Optional.empty();
    }

    /** Works out the merge into the workspace. The landing has conflicts if nothing can be written. */
    WaitingChanges.Possible merge() throws IOException {
        return merge(paths -> waiting.intoWorkspace(paths, request.markers()));
    }

    /** Works out the same merge for a copy of the workspace. */
    Landing mergeInto(Path copy) throws IOException {
        return merge(paths -> waiting.intoFolder(copy, paths, request.markers()))
                .landing();
    }

    /** The files that have conflict markers once this landing is written. */
    NavigableSet<BytePath> marked(Landing landing) throws IOException {
        NavigableSet<BytePath> marked = new TreeSet<>(landing.marked());
        unresolved().stream().filter(landing.covered()::contains).forEach(marked::add);
        return marked;
    }

    /** Lists what the user still has to see to once this landing is written. */
    List<WorkspaceReport.Item> report(WaitingChanges.Possible possible) throws IOException {
        List<BytePath> rest = waiting.all().delta().files().stream()
                .filter(name -> !possible.landing().covered().contains(name))
                .toList();
        return Stream.concat(
                        marked(possible.landing()).stream()
                                .map(name ->
                                        new WorkspaceReport.Item(WorkspaceReport.Action.MARKED, name.text(), null)),
                        stillHeld(rest, possible.leftOut()).stream())
                .toList();
    }

    static List<WorkspaceReport.Item> stillHeld(List<BytePath> paths, Map<BytePath, PathReason> conflicts) {
        return paths.stream()
                .map(name -> new WorkspaceReport.Item(WorkspaceReport.Action.HELD, name.text(), conflicts.get(name)))
                .toList();
    }

    private static WorkspaceReport conflictIn(Map<BytePath, PathReason> paths) {
        return WorkspaceReport.of(Operation.APPLY, new WorkspaceReport.Conflict())
                .withItems(paths.entrySet().stream()
                        .map(path -> new WorkspaceReport.Item(
                                WorkspaceReport.Action.CONFLICT, path.getKey().text(), path.getValue()))
                        .toList());
    }

    /** Identifies a result together with the state of the workspace that its copy was filled from. */
    static String checkedState(LockedFolder folder) throws IOException {
        return ResultChanges.read(folder, Part.RESULT).digest() + ":"
                + folder.record().result().fingerprint();
    }

    /** With markers, a path whose conflict they can't show stays held, and the others land. */
    private WaitingChanges.Possible merge(IOFunction<Predicate<BytePath>, Landing> merge) throws IOException {
        Landing whole = merge.apply(chosen);
        Set<BytePath> inTheWay = whole.conflicts().keySet();
        boolean canLeaveOut = request.markers()
                && !inTheWay.isEmpty()
                && !conflictIn(whole.conflicts()).waitsForTheUser()
                && chosenChanges().delta().files().stream().anyMatch(name -> !name.isWithin(inTheWay));
        return canLeaveOut
                ? WaitingChanges.withoutConflicts(chosen, merge)
                : new WaitingChanges.Possible(whole, Map.of());
    }

    private List<BytePath> unresolved() throws IOException {
        WriteRecord.OpenedRecord opened = record.result().opened();
        if (opened == null) {
            return List.of();
        }
        Set<BytePath> changed = chosenChanges().delta().changed();
        return opened.unresolved().stream()
                .map(BytePath::new)
                .filter(changed::contains)
                .toList();
    }

    private boolean passedAlready() throws IOException {
        WriteRecord.ResultRecord result = record.result();
        return result.passedOn() != null
                && record.standing() == Changes.Standing.HELD
                && waiting.all().delta().files().stream().allMatch(chosen)
                && result.passedOn().equals(checkedState(folder))
                && !TreeSurvey.hasChanged(waiting.existingRoot(), result.fingerprint());
    }
}
