package dev.agentbridge.workspace;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.RunRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private copy of a workspace, which one job has to itself until it closes it. */
public final class Copy implements AutoCloseable {
    static final int MOST_FILES = 1_000_000;
    private static final long KEPT_FREE = 2L << 30;
    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

    private final CopyFiles files;
    private final FileMutex claim;
    private final Workspace workspace;
    private final Recorder recorder;
    private final CopyRecorder results;
    private final TreeMirror.Cloner cloner;
    private final Relocation places;
    private String digest = HeldResult.NONE.asChanges().digest();
    private boolean filled;
    /** Whether the copy may hold work that is stored nowhere else. */
    private boolean unsaved = true;

    /** The part of an earlier result that didn't merge: its paths, and as much of its patch as a brief can take. */
    public record Unmerged(String paths, String patch) {
        private static final int MOST_BYTES = 200 * 1024;
    }

    Copy(
            CopyFiles files,
            FileMutex claim,
            Workspace workspace,
            Relocation places,
            Recorder recorder,
            TreeMirror.Cloner cloner) {
        this.files = files;
        this.claim = claim;
        this.workspace = workspace;
        this.recorder = recorder;
        this.cloner = cloner;
        this.results = new CopyRecorder(files, workspace.root(), recorder);
        this.places = places;
    }

    public Relocation places() {
        return places;
    }

    /**
     * Makes the copy hold the workspace as it is now, and begins to record a job's result against that.
     *
     * @param earlierJob a job whose held result is then laid on top, as far as it merges; it may be this job itself
     * @throws Refusal if the copy can't be made
     */
    public Optional<Unmerged> fill(String jobId, @Nullable String earlierJob, Cancellation cancellation) {
        try {
            return IoTask.uninterrupted(() -> refill(jobId, earlierJob, cancellation));
        } catch (IOException e) {
            throw refusal(workspace, e);
        }
    }

    /** Stores what differs in the copy as the job's result. */
    public Changes keep() {
        try {
            CopyRecorder.Kept kept = files.store().locked(() -> results.keep(books()));
            digest = kept.digest();
            unsaved = false;
            return kept.changes();
        } catch (IOException | Refusal e) {
            unsaved = true;
            return Changes.unknown("The result could not be read from the copy: " + IoTask.reason(e) + ".")
                    .withStanding(Changes.Standing.HELD);
        }
    }

    /** Says that the agent has seen what didn't merge, so that the copy is its result even if it changed nothing. */
    public void trustAsItIs() throws IOException {
        save(books().withUntouched(null));
    }

    /** Of the result that was kept last. */
    public String digest() {
        return digest;
    }

    /** A result that couldn't be stored stays marked, for whoever wants it or the copy next. */
    @Override
    public void close() {
        try (claim) {
            Optional<CopyRecord> books = files.record();
            if (!unsaved && books.isPresent()) {
                save(books.get().withJobId(null));
            }
        } catch (IOException e) {
            LOG.debug("The next job will look at {} once more", places.copy(), e);
        }
    }

    private Optional<Unmerged> refill(String jobId, @Nullable String earlierJob, Cancellation cancellation)
            throws IOException {
        CopyRecord last = files.record()
                .orElse(new CopyRecord(RecordFiles.FORMAT, workspace.root().toUri(), 0L, 0L, 0L, null, null));
        if (last.jobId() != null && !filled) {
            /* Its server died, and the watchdog may still be ending its agent. */
            boolean unused = cancellation.await(Duration.ofSeconds(1));
            results.catchUp(last.jobId());
        }

        Instant surveyed = Instant.now();
        TreeSurvey original = TreeSurvey.of(workspace.root(), MOST_FILES);
        long room = requireRoom(original.bytes() - last.fileBytes());
        CopyRecord vacant = last.withJobId(null).withUntouched(null).withFingerprint(original.fingerprint());
        save(vacant);
        filled = true;

        for (BytePath top : new TreeMirror(places, files.stamps(), cloner, surveyed, cancellation).fill(original)) {
            new CopyRepository(top.in(places.copy()), recorder.git()).create(top.in(workspace.root()));
        }
        new CopyRepository(places.copy(), recorder.git()).create(workspace.root());
        return files.store().locked(() -> {
            results.takeFirst(room);
            begin(jobId, original.fingerprint());
            Optional<Unmerged> unmerged = earlierJob == null ? Optional.empty() : lay(results.run(earlierJob));
            long snapshotBytes = last.snapshotBytes() > 0
                    ? last.snapshotBytes()
                    : TreeSurvey.of(files.store().directory(), Integer.MAX_VALUE)
                            .bytes();
            CopyRecord books =
                    vacant.withJobId(jobId).withFileBytes(original.bytes()).withSnapshotBytes(snapshotBytes);
            boolean partOfItsOwn = unmerged.isPresent() && jobId.equals(earlierJob);
            files.save(partOfItsOwn ? books.withUntouched(results.digest()) : books);
            return unmerged;
        });
    }

    static Refusal refusal(Workspace workspace, IOException cause) {
        return new Refusal("No private copy of " + workspace.root() + " can be made: " + IoTask.reason(cause)
                + ". Mend that, or turn isolate off to write in place.");
    }

    /** Returns what is left for the snapshot. */
    private long requireRoom(long needed) throws IOException {
        long free = Objects.requireNonNull(places.copy().getParent()).toFile().getUsableSpace();
        if (free - needed < KEPT_FREE) {
            throw new IOException("it needs " + Excerpts.size(Math.max(needed, 0)) + " more in " + files.state()
                    + ", where " + Excerpts.size(free) + " is free and 2 GB must stay so");
        }
        return free - Math.max(needed, 0) - KEPT_FREE / 2;
    }

    private void begin(String jobId, long fingerprint) throws IOException {
        RunFiles run = results.run(jobId);
        run.store().locked(() -> {
            if (!Files.exists(run.result())) {
                run.store().create();
                HeldResult.NONE.write(run);
                run.save(workspace
                        .started(jobId, new Heads(new TreeMap<>()))
                        .withStage(RunRecord.Stage.HELD)
                        .withCopy(new RunRecord.ResultRecord(files.number(), fingerprint, List.of(), false)));
            }
            return run;
        });
    }

    private Optional<Unmerged> lay(RunFiles earlier) throws IOException {
        return earlier.store().locked(() -> {
            if (!Files.exists(earlier.result()) || !earlier.record().standing().canApply()) {
                return Optional.empty();
            }
            Delta rest = earlier.withScratch(
                    () -> new Landing(earlier, recorder.git(), recorder.limits(), () -> {}).layOn(places.copy()));
            if (rest.files().isEmpty()) {
                return Optional.empty();
            }
            Path patch = earlier.patch("unmerged");
            TreeDiff.of(rest, earlier.store(), recorder.git(), recorder.limits(), Git.TIMEOUT)
                    .writePatch(patch, false);
            Page page = PatchFile.page(patch, 0, Unmerged.MOST_BYTES, Redaction.KEYS_ONLY);
            return Optional.of(new Unmerged(
                    BytePath.list(rest.files()),
                    page.text() + (page.next() == null ? "" : "\n(The diff is cut here.)")));
        });
    }

    private CopyRecord books() throws IOException {
        return files.record()
                .filter(books -> books.jobId() != null)
                .orElseThrow(() -> new IOException("it was not filled"));
    }

    /** Waits for any other process that is reading the job's result from the copy. */
    private void save(CopyRecord books) throws IOException {
        files.store().locked(() -> {
            files.save(books);
            return books;
        });
    }
}
