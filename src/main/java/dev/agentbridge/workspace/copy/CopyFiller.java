package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes one job's {@link Copy} match the workspace, with its files and its git history, as often as the job needs that. */
final class CopyFiller {
    private static final long KEPT_FREE = 2L << 30;

    /**
     * How long the watchdog of a dead server may take to exit. If a watchdog still has that pid afterwards, it belongs
     * to a live server.
     */
    private static final Duration LONGEST_WATCHDOG_EXIT = Duration.ofSeconds(10);

    private final Copies copies;
    private final CopyFiles files;
    private final Relocation places;
    private final CopyRecorder recorder;
    private final Git git;
    private final ProcessRunner processes;

    /** When this job first filled the copy. */
    private @Nullable Instant filledAt;

    /** When this job last filled the copy. */
    private @Nullable Instant lastFilledAt;

    /**
     * What a fill has found.
     *
     * @param room the disk space that is left for the copy's snapshot
     */
    record Mirrored(TreeSurvey original, Instant surveyed, long room) {}

    CopyFiller(
            Copies copies,
            CopyFiles files,
            Relocation places,
            CopyRecorder recorder,
            Git git,
            ProcessRunner processes) {
        this.copies = copies;
        this.files = files;
        this.places = places;
        this.recorder = recorder;
        this.git = git;
        this.processes = processes;
    }

    /** True once this job has begun to write into the copy. */
    boolean hasBegun() {
        return filledAt != null;
    }

    /**
     * Makes the copy match the workspace, and marks it as holding no job's work.
     *
     * @param withheld picks the files whose uncommitted content must stay out of the copy's git repository
     */
    Mirrored fill(Predicate<Path> withheld, Cancellation cancellation) throws IOException {
        return IoTask.uninterrupted(() -> mirror(withheld, cancellation));
    }

    private Mirrored mirror(Predicate<Path> withheld, Cancellation cancellation) throws IOException {
        CopyRecord last = files.record()
                .orElse(new CopyRecord(RecordFiles.FORMAT, places.original().toUri(), 0L, 0L, 0L, null, null, null));
        if (filledAt == null) {
            awaitPreviousJob(last, cancellation);
        }
        Instant surveyed = Instant.now();
        TreeSurvey original = TreeSurvey.of(places.original(), Copy.MOST_FILES);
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
        files.save(vacant);
        files.place().removeAllBut(places.copy());
        filledAt = filledAt == null ? surveyed : filledAt;
        new TreeMirror(places, new FillStamps(files.stamps()), copies.newClones(), surveyed, spared, cancellation)
                .fill(original, this::needingNewTimes);
        lastFilledAt = surveyed;
        makeRepositories(histories, withheld, cancellation);
        List<Path> repositories =
                histories.keySet().stream().map(places::inCopy).toList();
        files.save(vacant.withFileBytes(original.bytes()).withHistoryBytes(CopyRecorder.historyBytes(repositories)));
        return new Mirrored(original, surveyed, room);
    }

    private void makeRepositories(
            Map<Path, HistorySurvey> histories, Predicate<Path> withheld, Cancellation cancellation)
            throws IOException {
        HistoryMirror objects =
                new HistoryMirror(new FillStamps(files.historyStamps()), copies.newClones(), cancellation);
        List<BytePath> masked = new ArrayList<>();
        for (Map.Entry<Path, HistorySurvey> top : histories.entrySet()) {
            BytePath folder = BytePath.of(places.original().relativize(top.getKey()));
            new CopyRepository(places.inCopy(top.getKey()), git)
                    .create(top.getKey(), top.getValue(), objects, withheld)
                    .forEach(name -> masked.add(folder.child(name)));
        }
        objects.saveStamps();
        MaskedFiles.listIn(files.store(), masked);
    }

    /**
     * Chooses the copied files that get a new time, so that a build doesn't take its old output for up to date:
     *
     * <ul>
     *   <li>The files that the user has changed since this job's last fill.
     *   <li>The sources of which the copy held another version, even for an earlier job. What was built from that version
     *       may lie outside the copy, where no fill replaces it.
     * </ul>
     *
     * <p>Any other file keeps its time, so that the user's own build is as up to date in the copy as in the workspace.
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
        for (Path top : original.repositoriesBelow(places.original()).toList()) {
            histories.put(top, HistorySurvey.of(top));
        }
        histories.put(places.original(), HistorySurvey.of(places.original()));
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

    /** Throws unless the disk has room for this many more bytes. Returns the space that is left for the snapshot. */
    long requireRoom(long needed) throws IOException {
        Path folder = Objects.requireNonNull(places.copy().getParent());
        long free = folder.toFile().getUsableSpace();
        if (free - needed < KEPT_FREE) {
            throw new IOException("it needs " + Excerpts.size(Math.max(needed, 0)) + " more in " + folder + ", where "
                    + Excerpts.size(free) + " is free and 2 GB must stay free");
        }
        // The snapshot is in the state directory, which is on another disk than some copies.
        return Math.min(free - Math.max(needed, 0), files.state().toFile().getUsableSpace()) - KEPT_FREE / 2;
    }
}
