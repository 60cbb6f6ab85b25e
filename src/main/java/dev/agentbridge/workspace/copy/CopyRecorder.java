package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.store.Placeholders;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.PlaceholderFilter;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.ResultChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.recording.IgnoredContent;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a copy's snapshots, and works out what its job has changed in it. */
final class CopyRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(CopyRecorder.class);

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
     * @param pathsReset the changed paths whose change may only come from moving HEAD away from the user's commits or
     *     uncommitted work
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
        TreeScan scan =
                new TreeScan(files.tree(root), new RecordingScope(first, ignored, Set.of(), limits), first, limits);
        Snapshot second = PlaceholderFilter.appliedTo(scan.into(objects), files.tree(root), files.state());
        if (second.entries().isEmpty()) {
            throw new IOException("the copy " + files.tree(root) + " is gone");
        }
        Delta seen = Delta.between(first, second);
        Snapshot judged = IgnoredContent.correctionsTo(seen, Set.of()).over(second.only(seen.reach()));
        Delta all = Delta.between(first.only(seen.reach()), judged);
        Set<BytePath> names = all.only(name -> all.changed().contains(name) && !isIgnored(name, first, ignored))
                .reach();
        names.removeIf(BytePath::isGit);
        Relocation places = new Relocation(root, List.of(), files.tree(root), Folders.real(home));
        LandingPaths.Sides sides = new LandingPaths(places, objects).of(first.only(names), judged.only(names));
        ResultChanges result = new ResultChanges(Delta.between(sides.before(), sides.after()));

        Set<BytePath> cannotLand = all.filesAndMoves();
        cannotLand.addAll(all.uncovered());
        cannotLand.removeIf(name -> names.contains(name) || name.isGit());
        return new Compared(result, cannotLand, sides.namingCopy());
    }

    /**
     * Compares the copy with its first snapshot, and notes in its record how much disk it takes now.
     *
     * @param setAside the job's patch of the commits that don't land, to which this adds
     */
    Found read(LockedStore store, Path setAside) throws IOException {
        Placeholders.sweep(files.state());
        Snapshot first = store.latest();
        Compared compared = compare(first, store.objects());
        List<String> notes = new ArrayList<>();
        if (!compared.cannotLand().isEmpty()) {
            notes.add("These changed only in the copy, because a file that is ignored, unreadable or over 1 GB"
                    + " never lands: "
                    + BytePath.list(compared.cannotLand()) + ".");
        }
        if (!compared.namingCopy().isEmpty()) {
            notes.add("These files still name the private copy, " + files.tree(root)
                    + ", because they are binary, very large or encoded, or because the workspace's path needs quoting"
                    + " and could break a command there. Rebuild them, or put in a relative or quoted path by hand: "
                    + BytePath.list(compared.namingCopy()) + ".");
        }
        // A snapshot doesn't look into ignored folders, where the agent may have built things or made a repository.
        TreeSurvey now = TreeSurvey.of(files.tree(root), Integer.MAX_VALUE);
        List<Path> repositories = repositoriesIn(now);
        RepositoryReview.Findings found =
                new RepositoryReview(files, root, git, first, compared.result().delta()).of(repositories, setAside);
        notes.addAll(found.notes());
        noteDiskUse(now, repositories, store);
        return new Found(compared.result(), found.pathsReset(), notes);
    }

    /** Leaves out a repository whose {@code .git} leads out of the copy, since it may be the user's own. */
    private List<Path> repositoriesIn(TreeSurvey survey) throws IOException {
        Path tree = files.tree(root);
        return Stream.concat(
                        Stream.of(tree).filter(Repositories::isTop),
                        survey.repositoriesBelow(tree).sorted())
                .filter(top -> Folders.real(Repositories.commonDirectory(top)).startsWith(tree))
                .toList();
    }

    /** The figures are only shown, so a failure to take them must not cost the job its result. */
    private void noteDiskUse(TreeSurvey survey, List<Path> repositories, LockedStore store) {
        try {
            CopyFiles.save(
                    files.requireRecord()
                            .withFileBytes(survey.bytes())
                            .withHistoryBytes(historyBytes(repositories))
                            .withSnapshotBytes(TreeSurvey.bytesIn(store.directory())),
                    store);
        } catch (IOException e) {
            LOG.debug("The disk that the copy {} takes is not known", files.name(), e);
        }
    }

    /** The disk space of these repositories' {@code .git} folders. */
    static long historyBytes(List<Path> repositories) throws IOException {
        long bytes = 0;
        for (Path top : repositories) {
            bytes += TreeSurvey.bytesIn(top.resolve(".git"));
        }
        return bytes;
    }

    /**
     * A path that was in the first snapshot counts as ignored only if it was ignored then, whatever the job did to the
     * ignore rules.
     */
    private static boolean isIgnored(BytePath name, Snapshot first, Ignored now) {
        Entry known = first.get(name);
        return known == null ? now.hides(name) : known.withheld();
    }

    /** Returns the files that the last fill's snapshot covers and that git didn't ignore. Don't hold the store's lock. */
    Predicate<BytePath> lastCovered() {
        try {
            Snapshot last = files.store().locked(LockedStore::latest);
            return name -> Optional.ofNullable(last.content(name))
                    .filter(entry -> !entry.withheld())
                    .isPresent();
        } catch (IOException neverFilled) {
            return name -> false;
        }
    }

    Ignored ignored() throws IOException {
        Path tree = files.tree(root);
        return new Ignored(new Workspace(tree, tree), files.store(), git);
    }
}
