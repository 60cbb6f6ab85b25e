package dev.agentbridge.workspace;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Changes;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** Takes a copy's snapshots, and stores how they differ as its job's result, with the runs of the workspace itself. */
record CopyRecorder(CopyFiles files, Path root, Recorder recorder) {
    /** The digests of two results are equal when they leave the same files. */
    record Kept(Changes changes, String digest) {}

    /** {@code behind} is what changed and can't land. */
    private record Compared(HeldResult result, Set<BytePath> behind) {}

    /** What is in no snapshot can't land, so large files are covered too. */
    private static SnapshotLimits limits(long newBytes) {
        long largest = SnapshotLimits.STANDARD.grownFileBytes();
        return new SnapshotLimits(largest, largest, 2 * Copy.MOST_FILES, newBytes);
    }

    /** The caller holds the lock of the copy's store. */
    void takeFirst(long roomBytes) throws IOException {
        SnapshotStore store = files.store();
        store.create();
        SnapshotLimits limits = limits(roomBytes);
        RunScope scope = new RunScope(Snapshot.EMPTY, ignored(), Set.of(), limits);
        new TreeScan(files.tree(root), scope, store.latest(), limits)
                .into(store.objects())
                .write(store.latestFile());
    }

    /** For a job that goes on, or whose server died. A copy that can't be read leaves the result as it was stored last. */
    void catchUp(String jobId) {
        try {
            files.store().locked(() -> {
                CopyRecord books = files.record().orElse(null);
                return books != null && jobId.equals(books.jobId()) && isStillWanted(jobId)
                        ? Optional.of(keep(books))
                        : Optional.empty();
            });
        } catch (IOException e) {
            LoggerFactory.getLogger(CopyRecorder.class)
                    .warn("The result of job {} could not be read from its copy: {}", jobId, IoTask.reason(e));
        }
    }

    /** The caller holds the lock of the copy's store. */
    String digest() throws IOException {
        return compare(Snapshot.read(files.store().latestFile()))
                .result()
                .asChanges()
                .digest();
    }

    private Compared compare(Snapshot first) throws IOException {
        Ignored ignored = ignored();
        SnapshotLimits limits = limits(Long.MAX_VALUE);
        Snapshot second = new TreeScan(files.tree(root), new RunScope(first, ignored, Set.of(), limits), first, limits)
                .into(files.store().objects());
        if (second.entries().isEmpty()) {
            throw new IOException("the copy " + files.tree(root) + " is gone");
        }
        Delta seen = Delta.between(first, second);
        Snapshot judged = OpenRun.judgeNewFiles(seen, Set.of()).over(second.only(seen.reach()));
        Delta all = Delta.between(first.only(seen.reach()), judged);
        Set<BytePath> names = all.only(name -> all.changed().contains(name) && !isIgnored(name, first, ignored))
                .reach();
        names.removeIf(BytePath::isGit);
        HeldResult result = new HeldResult(Delta.between(first.only(names), judged.only(names)));

        Set<BytePath> behind = all.filesAndMoves();
        behind.addAll(all.uncovered());
        behind.removeIf(name -> names.contains(name) || name.isGit());
        return new Compared(result, behind);
    }

    /** The caller holds the lock of the copy's store. */
    Kept keep(CopyRecord books) throws IOException {
        Snapshot first = Snapshot.read(files.store().latestFile());
        Compared compared = compare(first);
        HeldResult result = compared.result();
        Set<BytePath> behind = compared.behind();
        List<BytePath> doubtful = doubtful(first, result.delta());
        List<String> notes = new ArrayList<>();
        if (!behind.isEmpty()) {
            notes.add("Changed in the copy alone, since what is ignored or over 1 GB never lands: "
                    + BytePath.list(behind) + ".");
        }
        if (!doubtful.isEmpty()) {
            notes.add("The agent reset git past your uncommitted work, so the diff may remove some of it, in "
                    + BytePath.list(doubtful) + ". Only apply lands that.");
        }

        String digest = result.asChanges().digest();
        RunFiles run = run(Objects.requireNonNull(books.jobId()));
        return run.store().locked(() -> {
            if (run.record().stage() == RunRecord.Stage.HELD && !digest.equals(books.untouched())) {
                run.store()
                        .objects()
                        .addAll(result.delta().before(), files.store().objects());
                run.store()
                        .objects()
                        .addAll(result.delta().after(), files.store().objects());
                run.save(run.record()
                        .withCopy(new RunRecord.ResultRecord(
                                files.number(),
                                books.fingerprint(),
                                doubtful.stream().map(BytePath::bytes).toList(),
                                false)));
                result.write(run);
            }
            Changes changes = new ChangeList(run, recorder.git(), recorder.limits())
                    .of(StoredChanges.read(run), Snapshot.EMPTY, new Workspace(root, null), notes);
            return new Kept(changes.withStanding(Changes.Standing.HELD), digest);
        });
    }

    RunFiles run(String jobId) {
        return SnapshotStore.of(root, files.state()).run(jobId);
    }

    /** A path keeps its first verdict, whatever the job did to the ignore rules. */
    private static boolean isIgnored(BytePath name, Snapshot first, Ignored now) {
        Entry known = first.get(name);
        return known == null ? now.hides(name) : known.withheld();
    }

    /** An apply may have landed the result since, or have taken it on to another copy. */
    private boolean isStillWanted(String jobId) {
        try {
            RunRecord record = run(jobId).record();
            return record.stage() == RunRecord.Stage.HELD
                    && record.copy() != null
                    && record.copy().number() == files.number();
        } catch (IOException pruned) {
            return false;
        }
    }

    private List<BytePath> doubtful(Snapshot first, Delta result) throws IOException {
        List<BytePath> doubtful = new ArrayList<>();
        for (BytePath top : first.repositoryTops()) {
            Path repository = top.in(files.tree(root));
            if (Repositories.isTop(repository) && result.files().stream().anyMatch(name -> name.isWithin(top))) {
                new CopyRepository(repository, recorder.git())
                        .abandoned().stream()
                                .map(top::child)
                                .filter(name -> result.changed().contains(name))
                                .forEach(doubtful::add);
            }
        }
        return doubtful;
    }

    private Ignored ignored() throws IOException {
        Path tree = files.tree(root);
        return new Ignored(new Workspace(tree, tree), files.store(), recorder.git());
    }
}
