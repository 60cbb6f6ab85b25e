package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.history.ChangeList;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.RecordingScope;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.recording.OpenRecording;
import dev.agentbridge.workspace.recording.Recorder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.IoTask;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Takes a copy's snapshots, and stores how they differ as its job's result, with the runs of the workspace itself. */
public record CopyRecorder(CopyFiles files, Path root, Recorder recorder) {
    /** The digests of two results are equal when they leave the same files. */
    record Kept(Changes changes, String digest) {}

    /**
     * @param behind what changed and can't land
     * @param namingCopy the files in which the copy's path could not be replaced with the workspace's
     */
    private record Compared(HeldResult result, Set<BytePath> behind, Set<BytePath> namingCopy) {}

    private record Relocated(Snapshot snapshot, Set<BytePath> namingCopy) {}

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
        RecordingScope scope = new RecordingScope(Snapshot.EMPTY, ignored(), Set.of(), limits);
        new TreeScan(files.tree(root), scope, store.latest(), limits)
                .into(store.objects())
                .write(store.latestFile());
    }

    /** For a job that goes on, or whose server died. A copy that can't be read leaves the result as it was stored last. */
    void refreshResult(String jobId) {
        try {
            keepIfUnsaved(jobId);
        } catch (IOException e) {
            LoggerFactory.getLogger(CopyRecorder.class)
                    .warn("The result of job {} could not be read from its copy: {}", jobId, IoTask.reason(e));
        }
    }

    /** Stores the job's result, if the copy still holds it and it has neither landed nor moved on. */
    public void keepIfUnsaved(String jobId) throws IOException {
        files.store().locked(() -> {
            CopyRecord record = files.record().orElse(null);
            return record != null && jobId.equals(record.jobId()) && isStillWanted(jobId)
                    ? Optional.of(keep(record))
                    : Optional.empty();
        });
    }

    private Compared compare(Snapshot first) throws IOException {
        Ignored ignored = ignored();
        SnapshotLimits limits = limits(Long.MAX_VALUE);
        Snapshot second = new TreeScan(
                        files.tree(root), new RecordingScope(first, ignored, Set.of(), limits), first, limits)
                .into(files.store().objects());
        if (second.entries().isEmpty()) {
            throw new IOException("the copy " + files.tree(root) + " is gone");
        }
        Delta seen = Delta.between(first, second);
        Snapshot judged = OpenRecording.judgeNewFiles(seen, Set.of()).over(second.only(seen.reach()));
        Delta all = Delta.between(first.only(seen.reach()), judged);
        Set<BytePath> names = all.only(name -> all.changed().contains(name) && !isIgnored(name, first, ignored))
                .reach();
        names.removeIf(BytePath::isGit);
        Relocated before = relocated(first.only(names), entry -> entry.kind() == Entry.Kind.LINK);
        Relocated after = relocated(judged.only(names), Entry::hasContent);
        HeldResult result = new HeldResult(Delta.between(before.snapshot(), after.snapshot()));

        Set<BytePath> behind = all.filesAndMoves();
        behind.addAll(all.uncovered());
        behind.removeIf(name -> names.contains(name) || name.isGit());
        return new Compared(result, behind, after.namingCopy());
    }

    /** The caller holds the lock of the copy's store. */
    Kept keep(CopyRecord copy) throws IOException {
        WriteFolder folder =
                folderOf(Optional.ofNullable(copy.jobId()).orElseThrow(() -> new IOException("it was not filled")));
        Snapshot first = Snapshot.read(files.store().latestFile());
        Compared compared = compare(first);
        Delta made = compared.result().delta();
        Set<BytePath> doubtful = doubtful(first, made);
        List<String> notes = new ArrayList<>();
        if (!compared.behind().isEmpty()) {
            notes.add("Changed in the copy alone, since what is ignored, unreadable or over 1 GB never lands: "
                    + BytePath.list(compared.behind()) + ".");
        }
        if (!compared.namingCopy().isEmpty()) {
            notes.add("These files still name the private copy, " + files.tree(root)
                    + ", because the workspace's path needs quoting and could break a command there. Put in a relative"
                    + " or quoted path by hand: " + BytePath.list(compared.namingCopy()) + ".");
        }
        if (new CopyRepository(files.tree(root), recorder.git()).writeSetAside(folder.setAside())) {
            notes.add("The agent left commits on another branch or in the stash. They don't land, and are in "
                    + folder.setAside() + ".");
        }
        return folder.store().locked(() -> {
            WriteRecord record = folder.record();
            HeldResult result = compared.result().over(HeldResult.of(Snapshot.readIfPresent(folder.unmerged())));
            record.result().doubtful().stream()
                    .map(BytePath::new)
                    .filter(name -> result.delta().changed().contains(name)
                            && !made.changed().contains(name))
                    .forEach(doubtful::add);
            if (!doubtful.isEmpty()) {
                notes.add("The agent reset git past your uncommitted work, so the diff may remove some of it, in "
                        + BytePath.list(doubtful) + ". Only apply lands that.");
            }
            if (record.stage() == WriteRecord.Stage.HELD) {
                folder.store().objects().addAll(made.before(), files.store().objects());
                folder.store().objects().addAll(made.after(), files.store().objects());
                folder.save(record.withCopy(new WriteRecord.ResultRecord(
                        files.number(),
                        copy.fingerprint(),
                        doubtful.stream().map(BytePath::bytes).toList(),
                        false,
                        record.result().absorbed())));
                result.write(folder);
            }
            Changes changes = new ChangeList(folder, recorder.git(), recorder.limits())
                    .of(StoredChanges.read(folder), Snapshot.EMPTY, new Workspace(root, null), notes);
            return new Kept(
                    changes.withStanding(Changes.Standing.HELD),
                    result.asChanges().digest());
        });
    }

    /** The copy's own path means nothing in the workspace. Of a file as it was, only a link can have been given it by us. */
    private Relocated relocated(Snapshot snapshot, Predicate<Entry> chosen) throws IOException {
        Relocation places = new Relocation(
                root,
                List.of(),
                files.tree(root),
                Folders.real(recorder.environment().userHome()));
        ObjectStore objects = files.store().objects();
        Map<BytePath, Entry> mended = new HashMap<>();
        Set<BytePath> namingCopy = new TreeSet<>();
        for (BytePath name : snapshot.names(chosen)) {
            Entry entry = Objects.requireNonNull(snapshot.get(name));
            Repointing.Landed landed = Repointing.inOriginal(entry, name.in(places.copy()), objects, places);
            if (landed instanceof Repointing.Landed.Repointed repointed) {
                String id = objects.addBlob(repointed.content().getBytes(UTF_8));
                mended.put(name, new Entry(entry.kind(), entry.mode(), id, 0, entry.withheld()));
            } else if (landed instanceof Repointing.Landed.Unsafe) {
                namingCopy.add(name);
            }
        }
        return new Relocated(new Snapshot(mended).over(snapshot), namingCopy);
    }

    WriteFolder folderOf(String jobId) {
        return SnapshotStore.of(root, files.state()).folderOf(jobId);
    }

    /** A path keeps its first verdict, whatever the job did to the ignore rules. */
    private static boolean isIgnored(BytePath name, Snapshot first, Ignored now) {
        Entry known = first.get(name);
        return known == null ? now.hides(name) : known.withheld();
    }

    /** An apply may have landed the result since, or have taken it on to another copy. */
    private boolean isStillWanted(String jobId) {
        try {
            WriteRecord record = folderOf(jobId).record();
            return record.stage() == WriteRecord.Stage.HELD
                    && record.copy() != null
                    && record.copy().number() == files.number();
        } catch (IOException pruned) {
            return false;
        }
    }

    private Set<BytePath> doubtful(Snapshot first, Delta result) throws IOException {
        Set<BytePath> doubtful = new TreeSet<>();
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

    Ignored ignored() throws IOException {
        Path tree = files.tree(root);
        return new Ignored(new Workspace(tree, tree), files.store(), recorder.git());
    }
}
