package dev.agentbridge.workspace;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.CopyFiles;
import dev.agentbridge.workspace.copy.CopyRecorder;
import dev.agentbridge.workspace.copy.HeldResult;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.recording.Recorder;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Removes every snapshot and private copy, for an uninstall. They hold the user's files, {@code .env} included, and
 * nothing would be left to prune them. Work that exists nowhere else is first saved as patches.
 */
public final class SnapshotRemoval {
    private static final Duration LONGEST_DIFF = Duration.ofMinutes(30);

    private final Recorder recorder;
    private final Copies copies;
    private final Path state;

    /** Outside the state directory, so that a purge leaves it alone. */
    private final Path patches;

    /** One patch that was written. {@code git apply} takes it in the workspace. */
    public record Saved(Kind kind, String jobId, Path workspace, Path patch) {
        public enum Kind {
            HELD_RESULT,
            /** What the agent left on another branch or in the stash of its copy. */
            SIDE_COMMITS
        }
    }

    public SnapshotRemoval(Environment environment, ProcessRunner processes) {
        this.recorder = new Recorder(environment, new Git(environment, processes), SnapshotLimits.STANDARD);
        this.copies = new Copies(recorder, processes, () -> {});
        this.state = environment.stateDirectory();
        this.patches = environment.userHome().resolve("agent-bridge-held-results");
    }

    /**
     * Returns false if there was nothing to remove.
     *
     * @throws IOException if some work can't be saved, in which case nothing was removed, or if something is in use
     */
    public boolean removeAll(Consumer<Saved> report) throws IOException {
        List<CopyFiles> allCopies = CopyFiles.all(state);
        for (CopyFiles files : allCopies) {
            storeWhatACrashLeft(files);
        }
        List<SnapshotStore> stores = SnapshotStore.all(state);
        for (SnapshotStore store : stores) {
            for (WriteFolder folder : store.folders()) {
                save(folder, report);
            }
        }
        copies.prune(Instant.MAX);
        requireGone(CopyFiles.all(state).stream().map(CopyFiles::store).toList());
        for (Path stray : PrivateFiles.list(state.resolve("copies"))) {
            PrivateFiles.deleteTree(stray);
        }
        stores.forEach(store -> store.prune(Instant.MAX));
        requireGone(SnapshotStore.all(state));
        return !allCopies.isEmpty() || !stores.isEmpty();
    }

    private void storeWhatACrashLeft(CopyFiles files) throws IOException {
        CopyRecord record = files.record().orElse(null);
        if (record == null || record.jobId() == null) {
            return;
        }
        Path root = Path.of(record.origin());
        Path tree = files.tree(root);
        try {
            if (Files.isDirectory(tree)) {
                new CopyRecorder(files, root, recorder).keepIfUnsaved(record.jobId());
            }
        } catch (IOException e) {
            throw unsaved(tree, e);
        }
    }

    private void save(WriteFolder folder, Consumer<Saved> report) throws IOException {
        if (!Files.exists(folder.result()) && folder.setAside().toFile().length() == 0) {
            return;
        }
        try {
            WriteRecord record = folder.record();
            String jobId = Objects.toString(
                    record.jobId(), String.valueOf(folder.directory().getFileName()));
            Path workspace = Workspace.of(record).root();
            Delta held = record.standing().canApply() ? HeldResult.read(folder).delta() : HeldResult.NONE.delta();
            if (!held.files().isEmpty()) {
                Path patch = PrivateFiles.createDirectories(patches).resolve(jobId + ".patch");
                folder.store()
                        .locked(() ->
                                TreeDiff.of(held, folder.store(), recorder.git(), recorder.limits(), LONGEST_DIFF))
                        .writePatch(patch, true);
                report.accept(new Saved(Saved.Kind.HELD_RESULT, jobId, workspace, patch));
            }
            if (record.stage() != WriteRecord.Stage.DISCARDED
                    && folder.setAside().toFile().length() > 0) {
                Path patch = PrivateFiles.createDirectories(patches).resolve(jobId + "-commits.patch");
                Files.copy(folder.setAside(), patch, StandardCopyOption.REPLACE_EXISTING);
                report.accept(new Saved(Saved.Kind.SIDE_COMMITS, jobId, workspace, patch));
            }
        } catch (IOException e) {
            throw unsaved(folder.directory(), e);
        }
    }

    private IOException unsaved(Path folder, IOException cause) {
        return new IOException(
                "the work in " + folder + " can't be saved as a patch in " + patches + ": " + IoTask.reason(cause)
                        + ". Mend that, or delete the first folder to give the work up",
                cause);
    }

    private static void requireGone(List<SnapshotStore> left) throws IOException {
        if (!left.isEmpty()) {
            throw new IOException(left.get(0).directory() + " is in use or can't be deleted. Close your editors");
        }
    }
}
