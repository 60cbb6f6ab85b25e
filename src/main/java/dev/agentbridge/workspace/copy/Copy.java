package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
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

    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

    private final Copies copies;
    private final CopyFiles files;
    private final FileMutex claim;
    private final Workspace workspace;
    private final Relocation places;
    private final CopyRecorder recorder;
    private final Git git;
    private final CopyFiller filler;
    private Predicate<Path> withheld = file -> false;

    /** Keeps the job's result from being pruned. It is null until the job has one. */
    private @Nullable FileMutex running;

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
        this.filler = new CopyFiller(copies, files, places, recorder, git, processes);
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
     * @param asFoundation true if this job is a task of its own that builds on that result, and false if it finishes it
     * @throws Refusal if the copy can't be made
     */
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
            CopyFiller.Mirrored mirrored = filler.fill(withheld, cancellation);
            Instant begun =
                    earlier == null ? mirrored.surveyed() : firstFill(earlier).read();
            return files.store().locked(store -> {
                recorder.takeFirst(store, mirrored.room());
                ChangedSources changed = new ChangedSources(mirrored.original(), begun, places.copy());
                Optional<Unmerged> unmerged = result.begin(workspace, files, store, earlier, asFoundation);
                running = running == null ? result.claim() : running;
                firstFill(result).writeOnce(begun);
                noteHolding(result, store);
                if (earlier != null && earlier.standing().canApply()) {
                    changed.renewAfterMerging(earlier.pathsChosenBy(ApplyRequest.WHOLE), recorder);
                    new SidePatch(result.folder().setAside())
                            .startFrom(earlier.folder().setAside());
                } else if (asFoundation) {
                    changed.renewAfterMerging(
                            Foundation.of(result.folder()).delta().files().stream()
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
            recorder.takeFirst(store, filler.requireRoom(0));
            noteHolding(result, store);
        });
        result.noteOpened(files.number(), places.copy(), marked);
    }

    private ChangedSources mirrorFor(IsolatedResult result, Cancellation cancellation) throws IOException {
        CopyFiller.Mirrored mirrored = filler.fill(withheld, cancellation);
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

    ResultSaver.Saved saveTo(IsolatedResult result) throws IOException {
        unsaved = true;
        ResultSaver.Saved saved = files.store().locked(store -> {
            if (!result.jobId().equals(files.requireRecord().jobId())) {
                throw new IOException("the workspace's files were not copied into it");
            }
            return result.saver().saveFrom(files, store);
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
            if (filler.hasBegun() && record.isPresent()) {
                files.save(record.get()
                        .withWatchdog(null)
                        .withJobId(unsaved ? record.get().jobId() : null));
            }
        } catch (IOException e) {
            LOG.debug("The next job will look at {} once more", places.copy(), e);
        }
    }

    private static ChangedSources.FirstFill firstFill(IsolatedResult result) {
        return new ChangedSources.FirstFill(result.folder());
    }

    /** Notes in the copy's record that what changes in the copy from now on belongs to this result. */
    private void noteHolding(IsolatedResult result, LockedStore store) throws IOException {
        CopyFiles.save(
                files.requireRecord()
                        .withJobId(result.jobId())
                        .withSnapshotBytes(TreeSurvey.bytesIn(store.directory())),
                store);
    }

    static Refusal refusal(Workspace workspace, IOException cause) {
        return new Refusal("No private copy of " + workspace.root() + " can be made: " + IoErrors.describe(cause)
                + ". Fix that, or " + Advice.WRITE_IN_PLACE + " to write in place.");
    }
}
