package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.recording.OpenRecording;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Takes a copy's snapshots, and works out what its job has changed in it. */
final class CopyRecorder {

    private final CopyFiles files;
    private final Path root;
    private final Path home;
    private final Git git;

    CopyRecorder(CopyFiles files, Path root, Path home, Git git) {
        this.files = files;
        this.root = root;
        this.home = home;
        this.git = git;
    }

    /**
     * What a job has changed in its copy, with the copy's own path replaced by the workspace's.
     *
     * @param pathsReset the changed paths in which the agent reset git past the user's uncommitted work
     * @param notes what the user must know about work that can't land as it is, a sentence each
     */
    record Found(ResultChanges changes, Set<BytePath> pathsReset, List<String> notes) {}

    /**
     * The difference between the copy's first snapshot and its files now.
     *
     * @param cannotLand the paths that changed and can't land
     * @param namingCopy the files in which the copy's path could not be replaced with the workspace's
     */
    private record Compared(ResultChanges result, Set<BytePath> cannotLand, Set<BytePath> namingCopy) {}

    private record Relocated(Snapshot snapshot, Set<BytePath> namingCopy) {}

    /** A file that is in no snapshot can't land, so a copy's snapshots include larger files than a workspace's do. */
    private static SnapshotLimits limits(long newBytes) {
        long largest = SnapshotLimits.STANDARD.grownFileBytes();
        return new SnapshotLimits(largest, largest, 2 * Copy.MOST_FILES, newBytes);
    }

    /** Takes the snapshot of the freshly filled copy, with which the job's work is compared later. */
    void takeFirst(LockedStore store, long roomBytes) throws IOException {
        store.create();
        SnapshotLimits limits = limits(roomBytes);
        RecordingScope scope = new RecordingScope(Snapshot.EMPTY, ignored(), Set.of(), limits);
        store.saveLatest(new TreeScan(files.tree(root), scope, store.cache(), limits).into(store.objects()));
    }

    private Compared compare(Snapshot first, ObjectStore objects) throws IOException {
        Ignored ignored = ignored();
        SnapshotLimits limits = limits(Long.MAX_VALUE);
        Snapshot second = new TreeScan(
                        files.tree(root), new RecordingScope(first, ignored, Set.of(), limits), first, limits)
                .into(objects);
        if (second.entries().isEmpty()) {
            throw new IOException("the copy " + files.tree(root) + " is gone");
        }
        Delta seen = Delta.between(first, second);
        Snapshot judged = OpenRecording.judgeNewFiles(seen, Set.of()).over(second.only(seen.reach()));
        Delta all = Delta.between(first.only(seen.reach()), judged);
        Set<BytePath> names = all.only(name -> all.changed().contains(name) && !isIgnored(name, first, ignored))
                .reach();
        names.removeIf(BytePath::isGit);
        Relocated before = relocated(first.only(names), entry -> entry.kind() == Entry.Kind.LINK, objects);
        Relocated after = relocated(judged.only(names), Entry::hasContent, objects);
        ResultChanges result = new ResultChanges(Delta.between(before.snapshot(), after.snapshot()));

        Set<BytePath> cannotLand = all.filesAndMoves();
        cannotLand.addAll(all.uncovered());
        cannotLand.removeIf(name -> names.contains(name) || name.isGit());
        return new Compared(result, cannotLand, after.namingCopy());
    }

    /**
     * Compares the copy with its first snapshot.
     *
     * @param setAside where to write a patch of the commits that the agent left on another branch or in the stash
     */
    Found read(LockedStore store, Path setAside) throws IOException {
        Snapshot first = store.latest();
        Compared compared = compare(first, store.objects());
        Set<BytePath> reset = pathsReset(first, compared.result().delta());
        List<String> notes = new ArrayList<>();
        if (!compared.cannotLand().isEmpty()) {
            notes.add("These changed only in the copy, because a file that is ignored, unreadable or over 1 GB"
                    + " never lands: "
                    + BytePath.list(compared.cannotLand()) + ".");
        }
        if (!compared.namingCopy().isEmpty()) {
            notes.add("These files still name the private copy, " + files.tree(root)
                    + ", because the workspace's path needs quoting and could break a command there. Put in a relative"
                    + " or quoted path by hand: " + BytePath.list(compared.namingCopy()) + ".");
        }
        if (new CopyRepository(files.tree(root), git).writeSetAside(setAside)) {
            notes.add("The agent left commits on another branch or in the stash. They don't land, and are in "
                    + setAside + ".");
        }
        return new Found(compared.result(), reset, notes);
    }

    /**
     * Replaces the copy's path with the workspace's in the chosen entries, since the copy's path means nothing in the
     * workspace. In the first snapshot only links need that. A fill also writes the copy's path into some other files,
     * but those never land.
     */
    private Relocated relocated(Snapshot snapshot, Predicate<Entry> chosen, ObjectStore objects) throws IOException {
        Relocation places = new Relocation(root, List.of(), files.tree(root), Folders.real(home));

        Map<BytePath, Entry> repointedEntries = new HashMap<>();
        Set<BytePath> namingCopy = new TreeSet<>();
        for (BytePath name : snapshot.names(chosen)) {
            Entry entry = Objects.requireNonNull(snapshot.get(name));
            Repointing.Translated translated = Repointing.inOriginal(entry, name.in(places.copy()), objects, places);
            if (translated instanceof Repointing.Translated.Repointed repointed) {
                String id = objects.addBlob(repointed.content().getBytes(UTF_8));
                repointedEntries.put(name, new Entry(entry.kind(), entry.mode(), id, 0, entry.withheld()));
            } else if (translated instanceof Repointing.Translated.Unsafe) {
                namingCopy.add(name);
            }
        }
        return new Relocated(new Snapshot(repointedEntries).over(snapshot), namingCopy);
    }

    /**
     * A path that was in the first snapshot counts as ignored only if it was ignored then, whatever the job did to the
     * ignore rules.
     */
    private static boolean isIgnored(BytePath name, Snapshot first, Ignored now) {
        Entry known = first.get(name);
        return known == null ? now.hides(name) : known.withheld();
    }

    private Set<BytePath> pathsReset(Snapshot first, Delta result) throws IOException {
        Set<BytePath> reset = new TreeSet<>();
        for (BytePath top : first.repositoryTops()) {
            Path repository = top.in(files.tree(root));
            if (Repositories.isTop(repository) && result.files().stream().anyMatch(name -> name.isWithin(top))) {
                new CopyRepository(repository, git)
                        .filesWithLostWork().stream()
                                .map(top::child)
                                .filter(name -> result.changed().contains(name))
                                .forEach(reset::add);
            }
        }
        return reset;
    }

    Ignored ignored() throws IOException {
        Path tree = files.tree(root);
        return new Ignored(new Workspace(tree, tree), files.store(), git);
    }
}
