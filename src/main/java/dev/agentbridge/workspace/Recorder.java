package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the two snapshots of a run, and stores how they differ. */
record Recorder(Environment environment, Git git, SnapshotLimits limits) {
    private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);
    private static final String CRASHED = "The server stopped before its second snapshot, so the diff may hold later"
            + " edits of yours, and there is no undo.";

    Recording begin(String jobId, Path directory) {
        try {
            return begin(jobId, Workspace.around(directory, environment.userHome()), Folders.real(directory));
        } catch (IOException | Refusal e) {
            return new Unrecorded(unknown("first", e));
        }
    }

    /** Takes the second snapshot of a run whose server died. The caller holds the snapshot store's lock. */
    void recover(RunFiles run, RunRecord record) throws IOException {
        finish(new Start(run, record, Snapshot.read(run.start()), MovedInFiles.UNKNOWN), CRASHED);
    }

    private Recording begin(String jobId, Workspace workspace, Path directory) throws IOException {
        SnapshotStore store = SnapshotStore.of(workspace.root(), environment.stateDirectory());
        RunFiles run = store.run(jobId);
        Optional<Recording> recording = store.locked(() -> {
            Optional<Recording> started = Optional.empty();
            try {
                store.create();
                Ignored ignored = Ignored.in(workspace, store, git);
                if (!ignored.hides(BytePath.of(workspace.root().relativize(directory)))) {
                    started = Optional.of(start(run, workspace, withoutOurState(ignored, workspace)));
                }
                return started;
            } finally {
                if (started.isEmpty()) {
                    store.discard(List.of(run));
                }
            }
        });
        // To its repository, nothing in an ignored directory ever changes, so that is a workspace of its own.
        return recording.isPresent()
                ? recording.get()
                : begin(jobId, new Workspace(directory, workspace.repository()), directory);
    }

    private Recording start(RunFiles run, Workspace workspace, Ignored ignored) throws IOException {
        SnapshotStore store = run.store();
        RunRecord record = workspace.started(head(workspace));
        TreeScan scan = new TreeScan(workspace.root(), Scope.atStart(ignored, limits), store.latest(), limits);
        Snapshot before = scan.into(store.objects());
        Start start = new Start(run, record, before, scan.movedInFiles());
        before.write(run.start(), store.latestFile());
        run.save(record);
        FileMutex running = run.claim().orElseThrow(() -> new IOException("the job is being recorded already"));
        return new Recording() {
            @Override
            public Changes soFar() {
                return take(() -> compare(start, null));
            }

            @Override
            public Changes finish() {
                try (running) {
                    return take(() -> Recorder.this.finish(start, null));
                }
            }

            private Changes take(IoTask<Changes> snapshot) {
                try {
                    return store.locked(snapshot);
                } catch (IOException | Refusal e) {
                    return unknown("second", e);
                }
            }
        };
    }

    private Changes finish(Start start, @Nullable String noUndo) throws IOException {
        Changes changes = compare(start, noUndo);
        boolean undoable = changes.coverage() == Changes.Coverage.DIFF_AND_UNDO;
        start.run()
                .save(start.record()
                        .at(
                                RunRecord.Stage.FINISHED,
                                undoable ? null : changes.notes().get(0)));
        Files.deleteIfExists(start.run().start());
        return changes;
    }

    /** Stores how the workspace differs now. When there can be no undo, the first note says why. */
    private Changes compare(Start start, @Nullable String noUndo) throws IOException {
        RunFiles run = start.run();
        RunRecord record = start.record();
        Snapshot before = start.snapshot();
        SnapshotStore store = run.store();
        Workspace workspace = Workspace.of(record);
        Scope scope = Scope.atEnd(before, withoutOurState(Ignored.in(workspace, store, git), workspace), limits);
        Snapshot after = new TreeScan(workspace.root(), scope, before, limits).into(store.objects());
        Head head = head(workspace);
        Delta delta = Delta.between(before, after);
        Set<BytePath> movedIn = start.movedInFiles().movedIn(workspace.root(), delta);
        List<Changes.File> files = saveDiff(run, delta, movedIn);

        String refusal = Head.move(Head.atStartOf(record), head)
                .map(move -> "The run " + move + ", so there is no undo: take it back with git.")
                .orElse(noUndo);

        List<String> notes = new ArrayList<>();
        Optional.ofNullable(refusal)
                .or(() -> Head.remark(Head.atStartOf(record), head))
                .ifPresent(notes::add);
        notes.addAll(DiffNotes.on(workspace, delta, movedIn));
        long size = Files.size(run.patch());
        return new Changes(
                refusal == null ? Changes.Coverage.DIFF_AND_UNDO : Changes.Coverage.DIFF_ONLY,
                files,
                size > 0 && size <= Changes.MAX_PATCH_BYTES ? new String(Files.readAllBytes(run.patch()), UTF_8) : null,
                notes);
    }

    private List<Changes.File> saveDiff(RunFiles run, Delta delta, Set<BytePath> movedIn) throws IOException {
        Snapshot before = delta.before().only(delta.reach());
        Snapshot after = delta.after().only(delta.reach());
        // To the undo, a file that was moved in was there all along.
        after.only(movedIn).over(before).write(run.before());
        after.write(run.after());
        if (delta.files().isEmpty()) {
            PrivateFiles.replace(run.patch(), new byte[0]);
            return List.of();
        }
        Path draft = run.directory().resolve("patch.draft");
        try {
            TreeDiff diff = TreeDiff.of(before, after, run.store(), git, limits);
            Map<BytePath, TreeDiff.Lines> counts = diff.countLines(draft);
            diff.writePatch(draft);
            Files.move(draft, run.patch(), StandardCopyOption.ATOMIC_MOVE);
            return delta.files().stream()
                    .map(name -> describe(name, delta, counts.getOrDefault(name, TreeDiff.Lines.NONE)))
                    .toList();
        } catch (IOException e) {
            // An object may be missing; without the cache, the next run stores every file anew.
            Files.deleteIfExists(run.store().latestFile());
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    private static Changes.File describe(BytePath name, Delta delta, TreeDiff.Lines lines) {
        Changes.Kind kind = Changes.Kind.MODIFIED;
        if (delta.before().content(name) == null) {
            kind = Changes.Kind.ADDED;
        } else if (delta.after().content(name) == null) {
            kind = Changes.Kind.DELETED;
        }
        return new Changes.File(name.text(), kind, lines.added(), lines.removed(), lines.binary());
    }

    private @Nullable Head head(Workspace workspace) throws IOException {
        return Head.of(Objects.requireNonNullElse(workspace.repository(), workspace.root()), git);
    }

    /** A workspace may hold the home directory or the log, and what we write there is not the agent's work. */
    private Ignored withoutOurState(Ignored ignored, Workspace workspace) {
        Ignored all = ignored;
        for (Path ours : new Settings(environment).ownFiles()) {
            Path real = Folders.real(ours);
            if (real.startsWith(workspace.root())) {
                all = all.plus(BytePath.of(workspace.root().relativize(real)));
            }
        }
        return all;
    }

    private static Changes unknown(String which, Exception failure) {
        LOG.debug("The {} snapshot failed", which, failure);
        return Changes.unknown("There is no diff and no undo, because the " + which + " snapshot failed: "
                + IoTask.reason(failure) + ".");
    }

    /** What is known of a run at its first snapshot. */
    private record Start(RunFiles run, RunRecord record, Snapshot snapshot, MovedInFiles movedInFiles) {}

    /** A run whose first snapshot failed. */
    private record Unrecorded(Changes soFar) implements Recording {
        @Override
        public Changes finish() {
            return soFar;
        }
    }
}
