package dev.agentbridge.workspace.undo;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.IgnoredLosses;
import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.NamedPaths;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Scope;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Undoes or redoes one write, once. Unless it is a dry run, the caller must be the workspace's only writer. */
public final class Undoer {

    private final LockedFolder folder;
    private final WriteRecord record;
    private final UndoRequest request;
    private final Git git;
    private final SnapshotLimits limits;
    private final Runnable beforeEachStep;

    public Undoer(
            LockedFolder folder,
            WriteRecord record,
            UndoRequest request,
            Git git,
            SnapshotLimits limits,
            Runnable beforeEachStep) {
        this.folder = folder;
        this.record = record;
        this.request = request;
        this.git = git;
        this.limits = limits;
        this.beforeEachStep = beforeEachStep;
    }

    /**
     * Carries out the request, and throws only if nothing has been written yet. A conflict names the later job that
     * caused it, if that job is in one of these stores.
     */
    public WorkspaceReport attempt(List<SnapshotStore> stores) throws IOException {
        Workspace workspace = Workspace.of(record);
        Path root = workspace.root();
        StoredChanges stored = StoredChanges.read(folder);
        Restorer.requireRealParent(Restorer.DRAFT.in(root));
        if (!Files.isDirectory(root) && stored.delta().after().isDirectory(BytePath.ROOT)) {
            throw new IOException("its workspace " + root + " is gone. If you moved it, move it back first");
        }
        // If none of the job's changes is undone at present, what earlier undos stored no longer applies.
        boolean afresh = !request.redo() && !record.standing().canRedo();
        Delta undone = afresh
                ? Delta.between(Snapshot.EMPTY, Snapshot.EMPTY)
                : Delta.between(folder.readIfPresent(Part.UNDO_FROM), folder.readIfPresent(Part.UNDO_TO));
        StoredChanges source = request.redo() ? new StoredChanges(undone, Set.of(), Set.of()) : stored;
        Snapshot written = request.redo() ? folder.readIfPresent(Part.REDO_TO) : undone.after();
        KeptFiles kept = KeptFiles.in(folder);
        Delta own = source.own();
        IgnoredLosses ignored = IgnoredLosses.in(folder, root).only(any -> !request.redo());
        Set<BytePath> named = namedPaths(source.delta(), kept, ignored, root);
        List<BytePath> lost = new ArrayList<>(kept.lostIn(own));
        lost.addAll(ignored.removedInBrief());
        UndoChoice choice = UndoChoice.of(source, named, lost, request);

        Snapshot now = look(root, source.delta(), choice.delta(), folder, limits, request.dryRun());
        // A named file may be overwritten only by its first undo, because only that undo stores what it replaces for a
        // redo.
        Set<BytePath> forced = choice.named().stream()
                .filter(name -> now.get(name) == null
                        || (!request.redo() && undone.before().get(name) == null))
                .collect(Collectors.toSet());
        Restorer restorer = new Restorer(root, folder, now, beforeEachStep);
        Restoration restoration = plan(choice.delta(), now, written, forced, restorer);
        Predicate<BytePath> asked = name -> named.isEmpty() || name.isWithin(named);
        UnstoredChanges unstored = request.redo()
                ? UnstoredChanges.none()
                : UnstoredChanges.of(
                        (request.all() ? source.delta() : own).only(asked), kept, now, ignored.only(asked));
        UndoReport report = new UndoReport(request, restoration, unstored, choice.doubtful());
        if (!restoration.conflicts.isEmpty()) {
            return report.conflict(laterJobs(root, restoration.conflicts.keySet(), stores));
        }
        choice.left().forEach((name, why) -> {
            if (remains(name, source.delta(), now, written)) {
                restoration.left.put(name, why);
            }
        });
        boolean partly = own.filesAndMoves().stream()
                .anyMatch(name -> (!choice.takes(name) || restoration.left.containsKey(name))
                        && remains(name, source.delta(), now, written));
        noteLeftovers(
                restoration,
                request.paths().isEmpty() ? own : choice.delta().only(name -> name.isWithin(choice.named())),
                now);
        if (restoration.isEmpty() && unstored.returning().isEmpty()) {
            // An earlier undo or redo may have been killed after its last write, but before it updated the record.
            if (!request.dryRun()
                    && !partly
                    && record.standing() == Changes.Standing.PARTLY_UNDONE
                    && !undone.names().isEmpty()) {
                folder.save(record.at(standing(false)));
            }
            return report.nothingToDo(record.standing(), own.filesAndMoves().isEmpty());
        }
        List<String> notes = new ArrayList<>(report.caveats());
        if (!request.redo()) {
            notes.addAll(Heads.atStartOf(record).differencesFrom(restoration.files(), workspace, git));
        }
        restorer.prepare(restoration, git);
        if (request.dryRun()) {
            return report.done().withNotes(notes);
        }
        storeForRecovery(restoration, now, undone, written);
        try {
            restorer.apply(restoration);
            unstored.moveBack(root);
            folder.save(record.at(standing(partly)));
        } catch (IOException e) {
            return report.stopped(IoErrors.describe(e));
        }
        return report.done().withNotes(notes);
    }

    /**
     * Takes a snapshot of the affected paths as they are now, which also stores all content that may be replaced.
     * Unless this is a dry run, it deletes the temporary files that a killed undo left.
     */
    public static Snapshot look(
            Path root, Delta whole, Delta chosen, LockedFolder folder, SnapshotLimits limits, boolean dryRun)
            throws IOException {
        Set<BytePath> names = whole.reach();
        Set<BytePath> drafts = new HashSet<>();
        Set<BytePath> unread = new HashSet<>(whole.moves().keySet());
        unread.addAll(whole.moves().values());
        unread.removeIf(name -> !whole.after().skips(name) && chosen.changed().contains(name));
        unread.addAll(whole.uncovered());
        Set<BytePath> clutter = Restoration.clutter(chosen);
        Scope scope = (name, stat) -> {
            if (name.last().equals(Restorer.DRAFT) && stat.kind() != Entry.Kind.DIRECTORY) {
                drafts.add(name);
            }
            boolean wanted =
                    (names.contains(name) && !unread.contains(name)) || (!clutter.isEmpty() && name.isWithin(clutter));
            boolean history = name.isGit() && stat.kind() == Entry.Kind.DIRECTORY;
            return wanted && !history && stat.size() <= limits.grownFileBytes()
                    ? Scope.Decision.COVER
                    : Scope.Decision.SKIP;
        };
        Snapshot now = new TreeScan(root, scope, Snapshot.EMPTY, limits).into(folder.objects());
        for (BytePath draft : dryRun ? Set.<BytePath>of() : drafts) {
            Files.deleteIfExists(draft.in(root));
        }
        return now.without(drafts);
    }

    /** An ignored file that is in use, such as a dev server's log, is left, so that it doesn't stop the rest. */
    private Restoration plan(Delta delta, Snapshot now, Snapshot written, Set<BytePath> forced, Restorer restorer)
            throws IOException {
        Restoration restoration = Restoration.of(delta, now, written, forced, new Merger(git, folder));
        restorer.findObstacles(restoration);
        restorer.findFilesInUse(restoration);
        Map<BytePath, PathReason> busy = new HashMap<>(restoration.conflicts);
        busy.entrySet().removeIf(file -> file.getValue().kind() != Kind.IN_USE || !delta.isWithheld(file.getKey()));
        if (busy.isEmpty()) {
            return restoration;
        }
        Restoration rest = plan(delta.only(name -> !busy.containsKey(name)), now, written, forced, restorer);
        rest.left.putAll(busy);
        return rest;
    }

    /** Finds the paths that the request names. A file that is kept outside the snapshots, or lost in an ignored folder, may be named too. */
    private Set<BytePath> namedPaths(Delta delta, KeptFiles kept, IgnoredLosses ignored, Path root) {
        Delta nameable = delta.only(any -> true);
        List.of(kept.savedIn(delta), ignored.removed(), ignored.overwritten())
                .forEach(names -> nameable.changed().addAll(names));
        return NamedPaths.in(nameable, request.paths(), root, request.typedIn());
    }

    private static boolean remains(BytePath name, Delta delta, Snapshot now, Snapshot written) {
        if (delta.moves().containsKey(name)) {
            return now.skips(name);
        }
        return !Entry.same(now.content(name), delta.before().content(name))
                && (written.get(name) == null || !Entry.same(now.get(name), written.get(name)));
    }

    /**
     * Lists as left in place the paths that the job added outside the snapshots, and any others that keep a directory
     * which the job made from being removed.
     */
    private static void noteLeftovers(Restoration restoration, Delta delta, Snapshot now) {
        now.entries().forEach((name, entry) -> {
            boolean added = delta.uncovered().contains(name) && delta.before().get(name) == null;
            boolean inNewFolder =
                    delta.changed().contains(name.parent()) && !delta.before().isDirectory(name.parent());
            if (entry.isSkipped() && (added || inNewFolder) && !restoration.moves.containsKey(name)) {
                restoration.left.putIfAbsent(
                        name, PathReason.of(added ? Kind.NEW_AND_NOT_STORED : Kind.ADDED_AFTER_THE_JOB));
            }
        });
    }

    /**
     * Finds, for each of these paths, the newest later job that changed it and whose changes are still in the
     * workspace.
     */
    private Map<BytePath, String> laterJobs(Path root, Set<BytePath> names, List<SnapshotStore> stores)
            throws IOException {
        Map<BytePath, String> jobs = new HashMap<>();
        Instant ended = reachedWorkspace(folder);
        for (SnapshotStore store : stores) {
            for (WriteFolder other : store.folders()) {
                try {
                    WriteRecord later = reachedWorkspace(other).isAfter(ended) ? other.record() : null;
                    if (later != null
                            && later.jobId() != null
                            && later.standing().isInWorkspace()) {
                        Path top = Workspace.of(later).root();
                        StoredChanges.read(other).own().names().stream()
                                .flatMap(name -> BytePath.under(root, name.in(top)).stream())
                                .filter(names::contains)
                                .forEach(name -> jobs.merge(
                                        name, later.jobId(), BinaryOperator.maxBy(Comparator.naturalOrder())));
                    }
                } catch (IOException unfinishedOrPruned) {
                    // That job can't be named, but the conflict is still reported.
                }
            }
        }
        return jobs;
    }

    private static Instant reachedWorkspace(WriteFolder write) throws IOException {
        return write.timeOf(WriteFolder.Event.WRITTEN).orElse(write.writtenAt(Part.AFTER));
    }

    /**
     * Stores what is about to be replaced and written. This comes before the first write, so that after a kill the
     * operation can be finished or reversed.
     */
    private void storeForRecovery(Restoration restoration, Snapshot now, Delta undone, Snapshot written)
            throws IOException {
        Set<BytePath> touched = restoration.touched();
        Snapshot result = restoration.result().over(written.without(touched));
        if (request.redo()) {
            folder.write(Part.REDO_TO, result);
        } else {
            folder.delete(Part.REDO_TO);
            folder.write(Part.UNDO_FROM, now.only(touched).over(undone.before().without(touched)));
            folder.write(Part.UNDO_TO, result);
        }
        folder.note(WriteFolder.Event.UNDONE);
        folder.save(record.at(Changes.Standing.PARTLY_UNDONE));
    }

    private Changes.Standing standing(boolean partly) {
        if (partly) {
            return Changes.Standing.PARTLY_UNDONE;
        }
        return request.redo() ? Changes.Standing.MADE : Changes.Standing.UNDONE;
    }
}
