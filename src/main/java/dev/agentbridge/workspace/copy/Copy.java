package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A private copy of a workspace, which one job has to itself until it closes it. To <em>fill</em> a copy is to make its
 * files match the workspace's.
 */
public final class Copy implements AutoCloseable {
    static final int MOST_FILES = 1_000_000;
    private static final long KEPT_FREE = 2L << 30;

    /**
     * How long the watchdog of a dead server may take to exit. If a watchdog still has that pid afterwards, it belongs
     * to a live server.
     */
    private static final Duration LONGEST_WATCHDOG_EXIT = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

    private final Copies copies;
    private final CopyFiles files;
    private final FileMutex claim;
    private final Workspace workspace;
    private final Relocation places;
    private final CopyRecorder recorder;
    private final Git git;
    private final ProcessRunner processes;
    private Predicate<Path> withheld = file -> false;

    /** Keeps the job's result from being pruned. It is null until the job has one. */
    private @Nullable FileMutex running;

    /** When this job first filled the copy. */
    private @Nullable Instant filledAt;

    /** When this job last filled the copy. */
    private @Nullable Instant lastFilledAt;

    /** The workspace as it was when the copy was last filled for a check. */
    private @Nullable TreeSurvey lastSurvey;

    /** True if the copy may hold work that is stored nowhere else. */
    private boolean unsaved = true;

    Copy(
            Copies copies,
            CopyFiles files,
            FileMutex claim,
            Workspace workspace,
            Relocation places,
            CopyRecorder recorder,
            Git git,
            ProcessRunner processes) {
        this.copies = copies;
        this.files = files;
        this.claim = claim;
        this.workspace = workspace;
        this.places = places;
        this.recorder = recorder;
        this.git = git;
        this.processes = processes;
    }

    public Relocation places() {
        return places;
    }

    /**
     * Keeps the uncommitted content of these workspace files out of the copy's git repository, starting with the next
     * fill.
     */
    public void keepOutOfGit(Predicate<Path> withheld) {
        this.withheld = withheld;
    }

    /**
     * Makes the copy hold the workspace as it is now, and begins to record a job's result against that.
     *
     * @param earlierJob a job whose held result is merged into the copy, except for the paths that conflict
     * @throws Refusal if the copy can't be made
     */
    public WorkInCopy begin(String jobId, @Nullable String earlierJob, Cancellation cancellation) {
        return begin(jobId, earlierJob, /* asFoundation= */ false, cancellation);
    }

    /** If {@code asFoundation} is true, the job is a task of its own, which starts from the earlier job's result. */
    public WorkInCopy begin(
            String jobId, @Nullable String earlierJob, boolean asFoundation, Cancellation cancellation) {
        IsolatedResult earlier =
                earlierJob == null ? null : copies.find(earlierJob).orElse(null);
        IsolatedResult result = copies.newResult(jobId, workspace);
        return new WorkInCopy(this, result, fill(result, earlier, asFoundation, cancellation));
    }

    Optional<Unmerged> fill(
            IsolatedResult result, @Nullable IsolatedResult earlier, boolean asFoundation, Cancellation cancellation) {
        try {
            Mirrored mirrored = IoTask.uninterrupted(() -> mirror(cancellation));
            Instant begun =
                    earlier == null ? mirrored.surveyed() : firstFill(earlier).read();
            return files.store().locked(store -> {
                recorder.takeFirst(store, mirrored.room());
                ChangedSources changed = new ChangedSources(mirrored.original(), begun, places.copy());
                Optional<Unmerged> unmerged = result.begin(workspace, files, store, earlier, asFoundation);
                running = running == null ? result.claim() : running;
                firstFill(result).writeOnce(begun);
                CopyFiles.save(
                        files.requireRecord()
                                .withJobId(result.jobId())
                                .withSnapshotBytes(TreeSurvey.bytesIn(store.directory())),
                        store);
                if (earlier != null && earlier.standing().canApply()) {
                    changed.renewAfterMerging(earlier.pathsChosenBy(ApplyRequest.WHOLE), recorder);
                    new SidePatch(folderOf(result).setAside())
                            .startFrom(folderOf(earlier).setAside());
                } else if (asFoundation) {
                    changed.renewAfterMerging(
                            Foundation.of(folderOf(result)).delta().files().stream()
                                    .map(BytePath::text)
                                    .toList(),
                            recorder);
                }
                return unmerged;
            });
        } catch (IOException e) {
            throw refusal(workspace, e);
        }
    }

    /**
     * Makes the copy hold the files as they would be once the prospect had landed, so that a check can run on them.
     * Returns false if the result no longer merges. Nothing that then happens in the copy becomes part of the result.
     */
    public boolean fillForCheck(IsolatedResult result, Prospect prospect, Cancellation cancellation) {
        try {
            ChangedSources changed = mirrorFor(result, cancellation);
            if (!result.putInto(places, prospect)) {
                return false;
            }
            changed.renewAfterMerging(result.pathsChosenBy(prospect.request()), recorder);
            return true;
        } catch (IOException e) {
            throw refusal(workspace, e);
        }
    }

    /** Notes the content of the files that the request would land, once the copy is filled for a check. */
    public CheckedFiles filesOf(IsolatedResult result, ApplyRequest request) {
        return new CheckedFiles(places.copy(), result.filesChosenBy(request));
    }

    /** Lists the copy's {@link CheckInputs}, by their paths in the copy. */
    public List<Path> checkInputs() throws IOException {
        return CheckInputs.in(places.copy(), ignoredFolders());
    }

    /** Makes the copy hold the workspace with the result merged in, and begins to record a person's edits against that. */
    void fillForUser(IsolatedResult result, Cancellation cancellation) throws IOException {
        ChangedSources changed = mirrorFor(result, cancellation);
        List<String> marked = result.openIn(places);
        changed.renewAfterMerging(result.pathsChosenBy(ApplyRequest.WHOLE), recorder);
        files.store().change(store -> {
            recorder.takeFirst(store, requireRoom(0));
            CopyFiles.save(
                    files.requireRecord()
                            .withJobId(result.jobId())
                            .withSnapshotBytes(TreeSurvey.bytesIn(store.directory())),
                    store);
        });
        result.noteOpened(files.number(), places.copy(), marked);
    }

    private ChangedSources mirrorFor(IsolatedResult result, Cancellation cancellation) throws IOException {
        Mirrored mirrored = IoTask.uninterrupted(() -> mirror(cancellation));
        lastSurvey = mirrored.original();
        return new ChangedSources(mirrored.original(), firstFill(result).read(), places.copy());
    }

    /** The ignored folders that the copy has now. */
    List<BytePath> ignoredFolders() throws IOException {
        return recorder.ignored().topmost().stream()
                .filter(name -> Files.isDirectory(name.in(places.copy()), LinkOption.NOFOLLOW_LINKS))
                .toList();
    }

    /** True if a file that git doesn't ignore has changed in the workspace since the copy was last filled. */
    public boolean isBehind() {
        try {
            TreeSurvey now = TreeSurvey.of(workspace.root(), MOST_FILES);
            if (lastSurvey == null || now.fingerprint() == lastSurvey.fingerprint()) {
                return lastSurvey == null;
            }
            // A log or a cache that changes all the time would otherwise have every check run twice.
            Ignored ignored = new Ignored(workspace, files.store(), git);
            return now.fingerprintWithout(ignored::hides, BytePath.ROOT)
                    != lastSurvey.fingerprintWithout(ignored::hides, BytePath.ROOT);
        } catch (IOException e) {
            return true;
        }
    }

    IsolatedResult.Saved saveTo(IsolatedResult result) throws IOException {
        unsaved = true;
        IsolatedResult.Saved saved = files.store().locked(store -> {
            if (!result.jobId().equals(files.requireRecord().jobId())) {
                throw new IOException("the workspace's files were not copied into it");
            }
            return result.saveFrom(files, store);
        });
        unsaved = false;
        return saved;
    }

    /**
     * Releases the copy. If the result could not be stored, the copy's record keeps the job's id, so that whoever next
     * reads the result or borrows the copy tries to store it again.
     */
    @Override
    @SuppressWarnings("try")
    public void close() {
        try (claim;
                FileMutex result = running) {
            Optional<CopyRecord> record = files.record();
            if (filledAt != null && record.isPresent()) {
                save(record.get()
                        .withWatchdog(null)
                        .withJobId(unsaved ? record.get().jobId() : null));
            }
        } catch (IOException e) {
            LOG.debug("The next job will look at {} once more", places.copy(), e);
        }
    }

    private ChangedSources.FirstFill firstFill(IsolatedResult result) {
        return new ChangedSources.FirstFill(folderOf(result));
    }

    private WriteFolder folderOf(IsolatedResult result) {
        return SnapshotStore.of(workspace.root(), files.state()).folderOf(result.jobId());
    }

    /**
     * What a fill has found.
     *
     * @param room the disk space that is left for the copy's snapshot
     */
    private record Mirrored(TreeSurvey original, Instant surveyed, long room) {}

    /** Makes the copy match the workspace, and marks it as holding no job's work. */
    private Mirrored mirror(Cancellation cancellation) throws IOException {
        CopyRecord last = files.record()
                .orElse(new CopyRecord(RecordFiles.FORMAT, workspace.root().toUri(), 0L, 0L, 0L, null, null, null));
        if (filledAt == null) {
            awaitPreviousJob(last, cancellation);
        }
        Instant surveyed = Instant.now();
        TreeSurvey original = TreeSurvey.of(workspace.root(), MOST_FILES);
        original.requireNoJunction();
        Map<Path, HistorySurvey> histories = histories(original);
        long historyBytes =
                histories.values().stream().mapToLong(HistorySurvey::bytes).sum();
        long room = requireRoom(original.bytes() + historyBytes - last.copiedBytes());
        TreeMirror.Spared spared = filledAt == null
                ? TreeMirror.Spared.NOTHING
                : new TreeMirror.Spared(recorder.ignored()::hides, filledAt);
        CopyRecord vacant = last.withJobId(null)
                .withFingerprint(original.fingerprint())
                .withWatchdog(processes.watchdog().orElse(null));
        save(vacant);
        files.place().removeAllBut(places.copy());
        filledAt = filledAt == null ? surveyed : filledAt;
        new TreeMirror(places, new FillStamps(files.stamps()), copies.newClones(), surveyed, spared, cancellation)
                .fill(original, this::needingNewTimes);
        lastFilledAt = surveyed;
        HistoryMirror objects =
                new HistoryMirror(new FillStamps(files.historyStamps()), copies.newClones(), cancellation);
        List<BytePath> masked = new ArrayList<>();
        for (Map.Entry<Path, HistorySurvey> top : histories.entrySet()) {
            BytePath folder = BytePath.of(workspace.root().relativize(top.getKey()));
            new CopyRepository(places.inCopy(top.getKey()), git)
                    .create(top.getKey(), top.getValue(), objects, withheld)
                    .forEach(name -> masked.add(folder.child(name)));
        }
        objects.saveStamps();
        MaskedFiles.listIn(files.store(), masked);
        List<Path> repositories =
                histories.keySet().stream().map(places::inCopy).toList();
        save(vacant.withFileBytes(original.bytes()).withHistoryBytes(CopyRecorder.historyBytes(repositories)));
        return new Mirrored(original, surveyed, room);
    }

    /**
     * Chooses the copied files that the user has changed since this job's last fill, and the sources that the copy held
     * another version of. The latter matter to a later job too, since a build's output may lie outside the copy. Any
     * other file keeps its time, so that the user's own build is as up to date in the copy as in the workspace.
     */
    private List<Path> needingNewTimes(List<TreeMirror.Copied> copied) throws IOException {
        Predicate<BytePath> wasThere = mayBuildOutside() ? recorder.lastCovered() : name -> false;
        List<Path> chosen = new ArrayList<>();
        for (TreeMirror.Copied file : copied) {
            if ((lastFilledAt != null && !file.source().isSettledAt(lastFilledAt))
                    || (wasThere.test(BytePath.of(places.copy().relativize(file.file())))
                            && SourceTimes.mayBeSource(file.file()))) {
                chosen.add(file.file());
            }
        }
        return chosen;
    }

    /**
     * False for a project that make builds in its own folders. Its output is put back along with its sources, and may
     * be text that git tracks, which would look up to date if it got a new time.
     */
    private boolean mayBuildOutside() throws IOException {
        Path tree = places.copy();
        return !Files.exists(tree.resolve("Makefile"))
                || Files.exists(tree.resolve("Cargo.toml"))
                || PrivateFiles.list(Objects.requireNonNull(tree.getParent())).size() > 1;
    }

    /**
     * Surveys the history of each repository in the workspace, keyed by its top folder, with inner repositories first
     * and the root last. They must be rebuilt in that order, because git looks into the repositories inside the one
     * that it works on, and must not find them as the last agent left them.
     */
    private Map<Path, HistorySurvey> histories(TreeSurvey original) throws IOException {
        Map<Path, HistorySurvey> histories = new LinkedHashMap<>();
        for (Path top : original.repositoriesBelow(workspace.root()).toList()) {
            histories.put(top, HistorySurvey.of(top));
        }
        histories.put(workspace.root(), HistorySurvey.of(workspace.root()));
        return histories;
    }

    /**
     * Waits for the copy's last job to be over, and stores what that job left. The agent of a killed server may go on
     * writing in the copy until that server's watchdog has ended it.
     */
    private void awaitPreviousJob(CopyRecord last, Cancellation cancellation) throws IOException {
        Deadline deadline = Deadline.after(LONGEST_WATCHDOG_EXIT, Deadline.STEADY_CLOCK);
        while (last.watchdog() != null && processes.isWatchdog(last.watchdog()) && !deadline.hasPassed()) {
            if (cancellation.await(Copies.POLL)) {
                throw new IOException("it was cancelled");
            }
        }
        if (last.jobId() != null) {
            // What that job left in the copy is about to be overwritten.
            copies.refreshResult(last.jobId());
        }
    }

    static Refusal refusal(Workspace workspace, IOException cause) {
        return new Refusal("No private copy of " + workspace.root() + " can be made: " + IoTask.reason(cause)
                + ". Fix that, or " + Advice.WRITE_IN_PLACE + " to write in place.");
    }

    /** Throws unless the disk has room for this many more bytes. Returns the space that is left for the snapshot. */
    private long requireRoom(long needed) throws IOException {
        Path folder = Objects.requireNonNull(places.copy().getParent());
        long free = folder.toFile().getUsableSpace();
        if (free - needed < KEPT_FREE) {
            throw new IOException("it needs " + Excerpts.size(Math.max(needed, 0)) + " more in " + folder + ", where "
                    + Excerpts.size(free) + " is free and 2 GB must stay free");
        }
        // The snapshot is in the state directory, which is on another disk than some copies.
        return Math.min(free - Math.max(needed, 0), files.state().toFile().getUsableSpace()) - KEPT_FREE / 2;
    }

    /** Waits for any other process that is reading a result from the copy. */
    private void save(CopyRecord record) throws IOException {
        files.store().change(store -> CopyFiles.save(record, store));
    }
}
