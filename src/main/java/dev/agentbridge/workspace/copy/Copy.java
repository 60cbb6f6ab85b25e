package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.PatchFile;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.recording.Recorder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private copy of a workspace, which one job has to itself until it closes it. */
public final class Copy implements AutoCloseable {
    static final int MOST_FILES = 1_000_000;
    private static final long KEPT_FREE = 2L << 30;

    /** After this, the pid is taken to have gone to a live server's watchdog. */
    private static final Duration LONGEST_REAPING = Duration.ofSeconds(10);

    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

    private final CopyFiles files;
    private final FileMutex claim;
    private final Workspace workspace;
    private final Recorder recorder;
    private final ProcessRunner processes;
    private final CopyRecorder results;
    private final Clones.Cloner cloner;
    private final Relocation places;
    private String digest = HeldResult.NONE.asChanges().digest();

    private Predicate<Path> withheld = file -> false;

    /** When this job first filled it. */
    private @Nullable Instant filledAt;

    /** Whether the copy may hold work that is stored nowhere else. */
    private boolean unsaved = true;

    /**
     * The part of an earlier result that didn't merge.
     *
     * @param patch as much as a brief can take, without the paths that are in doubt
     * @param inDoubt whether the agent had reset git past the user's uncommitted work in some of the paths
     */
    public record Unmerged(List<String> paths, Gathered.Diff patch, boolean isCut, boolean inDoubt) {
        private static final int MOST_BYTES = 200 * 1024;
    }

    Copy(
            CopyFiles files,
            FileMutex claim,
            Workspace workspace,
            Relocation places,
            Recorder recorder,
            ProcessRunner processes,
            Clones.Cloner cloner) {
        this.files = files;
        this.claim = claim;
        this.workspace = workspace;
        this.recorder = recorder;
        this.processes = processes;
        this.cloner = cloner;
        this.results = new CopyRecorder(files, workspace.root(), recorder);
        this.places = places;
    }

    public Relocation places() {
        return places;
    }

    /** From the next fill on, git in the copy doesn't get the uncommitted content of these files of the workspace. */
    public void keepOutOfGit(Predicate<Path> withheld) {
        this.withheld = withheld;
    }

    /**
     * Makes the copy hold the workspace as it is now, and begins to record a job's result against that.
     *
     * @param earlierJob a job whose held result is then laid on top, as far as it merges; it may be this job itself
     * @throws Refusal if the copy can't be made
     */
    public Optional<Unmerged> fill(String jobId, @Nullable String earlierJob, Cancellation cancellation) {
        try {
            long room = IoTask.uninterrupted(() -> mirror(cancellation));
            WriteFolder folder = results.folderOf(jobId);
            return files.store().locked(() -> {
                results.takeFirst(room);
                Optional<Unmerged> unmerged = folder.store().locked(() -> begin(folder, jobId, earlierJob));
                CopyRecord record = record().withJobId(jobId);
                files.save(record.snapshotBytes() > 0 ? record : record.withSnapshotBytes(snapshotBytes()));
                return unmerged;
            });
        } catch (IOException e) {
            throw refusal(workspace, e);
        }
    }

    /** Makes the copy hold what the workspace would once the job's result has landed, or returns the conflict. It records nothing. */
    public Optional<WorkspaceReport> fillForCheck(String jobId, Cancellation cancellation) {
        try {
            IoTask.uninterrupted(() -> mirror(cancellation));
            WriteFolder folder = results.folderOf(jobId);
            return folder.store()
                    .locked(() -> folder.withScratch(() -> landing(folder).layWholeOn(places.copy())));
        } catch (IOException e) {
            throw refusal(workspace, e);
        }
    }

    /** Whether anything in the workspace has changed since the copy was last filled. */
    public boolean isBehind() {
        return files.record()
                .map(record -> TreeSurvey.hasChanged(workspace.root(), record.fingerprint()))
                .orElse(true);
    }

    /** Stores what differs in the copy as the job's result. */
    public Changes keep() {
        try {
            CopyRecorder.Kept kept = files.store().locked(() -> results.keep(record()));
            digest = kept.digest();
            unsaved = false;
            return kept.changes();
        } catch (IOException | Refusal e) {
            unsaved = true;
            return Changes.unknown("The result could not be read from the copy: " + IoTask.reason(e) + ".")
                    .withStanding(Changes.Standing.HELD);
        }
    }

    /** Says that the agent has dealt with what didn't merge, so that the copy alone is its result. */
    public void dropUnmerged(String jobId) throws IOException {
        Files.deleteIfExists(results.folderOf(jobId).unmerged());
    }

    /** Of the result that was kept last. */
    public String digest() {
        return digest;
    }

    /** A result that couldn't be stored stays marked, for whoever wants it or the copy next. */
    @Override
    public void close() {
        try (claim) {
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

    /** Leaves the copy in nobody's name, and returns the room that is left for its snapshot. */
    private long mirror(Cancellation cancellation) throws IOException {
        CopyRecord last = files.record()
                .orElse(new CopyRecord(RecordFiles.FORMAT, workspace.root().toUri(), 0L, 0L, 0L, null, null, null));
        if (filledAt == null) {
            takeOver(last, cancellation);
        }
        Instant surveyed = Instant.now();
        TreeSurvey original = TreeSurvey.of(workspace.root(), MOST_FILES);
        Map<Path, HistorySurvey> histories = histories(original);
        long historyBytes =
                histories.values().stream().mapToLong(HistorySurvey::bytes).sum();
        long room = requireRoom(original.bytes() + historyBytes - last.copiedBytes());
        TreeMirror.Spared spared = filledAt == null
                ? TreeMirror.Spared.NOTHING
                : new TreeMirror.Spared(results.ignored()::hides, filledAt);
        CopyRecord vacant = last.withJobId(null)
                .withFingerprint(original.fingerprint())
                .withWatchdog(processes.watchdog().orElse(null));
        save(vacant);
        files.place().removeAllBut(places.copy());
        filledAt = filledAt == null ? surveyed : filledAt;
        new TreeMirror(places, new FillStamps(files.stamps()), new Clones(cloner), surveyed, spared, cancellation)
                .fill(original);
        HistoryMirror objects =
                new HistoryMirror(new FillStamps(files.historyStamps()), new Clones(cloner), cancellation);
        for (Map.Entry<Path, HistorySurvey> top : histories.entrySet()) {
            new CopyRepository(places.inCopy(top.getKey()), recorder.git())
                    .create(top.getKey(), top.getValue(), objects, withheld);
        }
        objects.saveStamps();
        save(vacant.withFileBytes(original.bytes()).withHistoryBytes(historyBytes));
        return room;
    }

    /**
     * By the top of each repository, innermost first and the root last. Git looks into the repositories inside the one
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

    /** What a killed server had started writes on in the copy until its watchdog has ended it. */
    private void takeOver(CopyRecord last, Cancellation cancellation) throws IOException {
        Instant deadline = Instant.now().plus(LONGEST_REAPING);
        while (last.watchdog() != null
                && processes.isWatchdog(last.watchdog())
                && Instant.now().isBefore(deadline)) {
            if (cancellation.await(Copies.POLL)) {
                throw new IOException("it was cancelled");
            }
        }
        if (last.jobId() != null) {
            results.refreshResult(last.jobId());
        }
    }

    /** Outside git, this includes the copy's own repository, which holds every file once more. */
    private long snapshotBytes() throws IOException {
        long repository = workspace.isWholeRepository()
                ? 0
                : TreeSurvey.of(places.copy().resolve(".git"), Integer.MAX_VALUE)
                        .bytes();
        return repository
                + TreeSurvey.of(files.store().directory(), Integer.MAX_VALUE).bytes();
    }

    static Refusal refusal(Workspace workspace, IOException cause) {
        return new Refusal("No private copy of " + workspace.root() + " can be made: " + IoTask.reason(cause)
                + ". Mend that, or turn isolate off to write in place.");
    }

    /** Returns what is left for the snapshot. */
    private long requireRoom(long needed) throws IOException {
        Path folder = Objects.requireNonNull(places.copy().getParent());
        long free = folder.toFile().getUsableSpace();
        if (free - needed < KEPT_FREE) {
            throw new IOException("it needs " + Excerpts.size(Math.max(needed, 0)) + " more in " + folder + ", where "
                    + Excerpts.size(free) + " is free and 2 GB must stay so");
        }
        // The snapshot is in the state directory, which is on another disk than some copies.
        return Math.min(free - Math.max(needed, 0), files.state().toFile().getUsableSpace()) - KEPT_FREE / 2;
    }

    private Optional<Unmerged> begin(WriteFolder folder, String jobId, @Nullable String earlierJob) throws IOException {
        if (!Files.exists(folder.result())) {
            folder.store().create();
            HeldResult.NONE.write(folder);
            folder.save(workspace
                    .started(jobId, new Heads(new TreeMap<>()))
                    .withStage(WriteRecord.Stage.HELD)
                    .withCopy(new WriteRecord.ResultRecord(
                            files.number(), record().fingerprint(), List.of(), false, List.of())));
        }
        return earlierJob == null ? Optional.empty() : lay(results.folderOf(earlierJob), folder);
    }

    /** The two runs share one store. */
    private Optional<Unmerged> lay(WriteFolder earlier, WriteFolder folder) throws IOException {
        if (!Files.exists(earlier.result()) || !earlier.record().standing().canApply()) {
            return Optional.empty();
        }
        Delta rest = earlier.withScratch(() -> landing(earlier).layOn(places.copy()));
        new HeldResult(Delta.between(
                        rest.before().only(rest.reach()), rest.after().only(rest.reach())))
                .write(folder.unmerged());
        WriteRecord.ResultRecord taken = earlier.record().result();
        if (!earlier.equals(folder)) {
            List<String> absorbed = Stream.concat(
                            taken.absorbed().stream(),
                            Stream.ofNullable(earlier.record().jobId()))
                    .toList();
            folder.save(folder.record()
                    .withCopy(folder.record()
                            .result()
                            .withDoubtful(taken.doubtful())
                            .withAbsorbed(absorbed)));
        }
        if (rest.files().isEmpty()) {
            return Optional.empty();
        }
        Path patch = folder.patch("unmerged");
        TreeDiff.of(
                        rest.only(name -> !taken.doubtful().contains(name.bytes())),
                        folder.store(),
                        recorder.git(),
                        recorder.limits(),
                        Git.TIMEOUT)
                .writePatch(patch, false);
        DiffPage page = PatchFile.page(
                patch, Workspace.of(folder.record()).root(), 0, Unmerged.MOST_BYTES, Redaction.KEYS_ONLY);
        return Optional.of(new Unmerged(
                rest.files().stream().map(BytePath::text).toList(),
                page.diff(),
                page.next() != null,
                !taken.doubtful().isEmpty()));
    }

    private Landing landing(WriteFolder folder) {
        return new Landing(folder, recorder.git(), recorder.limits(), () -> {});
    }

    private CopyRecord record() throws IOException {
        return files.record().orElseThrow(() -> new IOException("it was not filled"));
    }

    /** Waits for any other process that is reading the job's result from the copy. */
    private void save(CopyRecord record) throws IOException {
        files.store().locked(() -> {
            files.save(record);
            return record;
        });
    }
}
