package dev.agentbridge.workspace.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Changes;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a write's stored changes into the form that a receipt shows. */
public final class ChangeList {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeList.class);

    /**
     * How long git may take over the diff. It is short because the caller's reply waits for it, and the patch can still
     * be made later.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final LockedFolder folder;
    private final Git git;
    private final SnapshotLimits limits;

    public ChangeList(LockedFolder folder, Git git, SnapshotLimits limits) {
        this.folder = folder;
        this.git = git;
        this.limits = limits;
    }

    /**
     * Lists the changed files with their line counts, and writes the patch.
     *
     * @param whole the complete second snapshot, and not only its changed paths
     */
    public Changes of(StoredChanges stored, Snapshot whole, Workspace workspace, List<String> gitNotes)
            throws IOException {
        Delta own = stored.own();
        List<String> notes = new ArrayList<>(gitNotes);
        Map<BytePath, TreeDiff.Lines> counts = null;
        String patch = null;
        try {
            TreeDiff diff = TreeDiff.of(own, folder.lockedStore(), git, limits, PATIENCE);
            IoTask<Map<BytePath, TreeDiff.Lines>> counting = IoTask.started(() -> diff.countLines(folder.patch()));
            try {
                diff.writePatch(folder.patch(), false);
            } finally {
                counts = counting.run();
            }
            long size = Files.size(folder.patch());
            patch = size > 0 && size <= Changes.MAX_PATCH_BYTES
                    ? new String(Files.readAllBytes(folder.patch()), UTF_8)
                    : null;
        } catch (IOException e) {
            LOG.debug("The patch failed", e);
            // An object may be damaged. Dropping the cache makes the next write read and store every file again.
            folder.lockedStore().forgetLatest();
            notes.add("The patch could not be made (" + IoErrors.describe(e)
                    + "), and is tried again when you ask for it.");
        }
        KeptFiles kept = KeptFiles.in(folder);
        notes.addAll(leftOut(own, stored.movedIn(), kept.lostIn(own), workspace));
        lostInIgnoredFolders(stored.delta(), workspace).ifPresent(notes::add);
        List<Changes.File> files = files(own, counts);
        kept.savedIn(own)
                .forEach(name -> files.add(
                        new Changes.File(name.text(), Changes.Kind.DELETED, Changes.Content.BINARY, 0, 0, null)));
        Set<BytePath> unseen = whole.names(entry -> entry.kind() == Entry.Kind.SKIPPED_DIRECTORY);
        unseen.addAll(stored.delta().uncovered());
        unseen.removeIf(BytePath::isGit);
        return new Changes(
                true,
                files,
                files(stored.delta().only(stored.others()::contains), null),
                patch,
                unseen.isEmpty() ? null : BytePath.list(unseen),
                notes,
                Changes.Standing.MADE,
                null,
                List.of());
    }

    private static List<Changes.File> files(Delta delta, @Nullable Map<BytePath, TreeDiff.Lines> counts) {
        List<Changes.File> files = new ArrayList<>();
        for (BytePath name : delta.filesAndMoves()) {
            BytePath origin = delta.moves().get(name);
            TreeDiff.Lines lines =
                    counts == null ? TreeDiff.Lines.NONE : counts.getOrDefault(name, TreeDiff.Lines.NONE);
            Changes.Content content = lines.binary() ? Changes.Content.BINARY : Changes.Content.TEXT;
            if (origin != null || delta.isWithheld(name)) {
                content = Changes.Content.WITHHELD;
            } else if (counts == null) {
                content = Changes.Content.NOT_COMPARED;
            }
            Changes.Kind kind = Changes.Kind.MODIFIED;
            if (delta.before().content(name) == null) {
                kind = Changes.Kind.ADDED;
            } else if (delta.after().content(name) == null) {
                kind = Changes.Kind.DELETED;
            }
            files.add(new Changes.File(
                    name.text(), kind, content, lines.added(), lines.removed(), origin == null ? null : origin.text()));
        }
        return files;
    }

    private Optional<String> lostInIgnoredFolders(Delta delta, Workspace workspace) throws IOException {
        IgnoredLosses losses = IgnoredLosses.in(folder, workspace.root());
        Set<BytePath> lost = losses.removedInBrief();
        lost.addAll(losses.overwritten());
        // A folder that is gone as a whole has its own note.
        delta.lost().forEach(lost::remove);
        return lost.isEmpty()
                ? Optional.empty()
                : Optional.of("These were removed or overwritten in ignored folders, so undo can't restore them: "
                        + BytePath.list(lost) + ".");
    }

    private static List<String> leftOut(Delta own, Set<BytePath> movedIn, List<BytePath> lost, Workspace workspace) {
        List<String> notes = new ArrayList<>();
        if (workspace.repository() != null && !workspace.isWholeRepository()) {
            notes.add("The diff covers only " + workspace.root() + ", not the repository around it.");
        }

        Set<BytePath> uncovered = new TreeSet<>(own.uncovered());
        own.lost().forEach(uncovered::remove);
        uncovered.removeIf(BytePath::isGit);
        if (!lost.isEmpty()) {
            notes.add("These were removed, and undo can't restore them because they were ignored or too large: "
                    + BytePath.list(lost) + ".");
        }
        if (!uncovered.isEmpty()) {
            notes.add("These also changed, but they are ignored, too large or unreadable, so they are outside the"
                    + " diff and undo: "
                    + BytePath.list(uncovered) + ".");
        }
        List<BytePath> ownMovedIn =
                own.files().stream().filter(movedIn::contains).toList();
        if (!ownMovedIn.isEmpty()) {
            notes.add("These were moved in from an ignored path or from outside the workspace, or were copied with"
                    + " old dates, so undo leaves them in place: "
                    + BytePath.list(ownMovedIn) + ".");
        }
        return notes;
    }
}
