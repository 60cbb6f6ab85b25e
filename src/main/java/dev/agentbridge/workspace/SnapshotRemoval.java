package dev.agentbridge.workspace;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.IsolatedResult;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Removes every snapshot and private copy, for an uninstall. They hold the user's files, {@code .env} included, and
 * nothing would be left to prune them. Work that exists nowhere else is first saved as patches.
 */
public final class SnapshotRemoval {
    private final Copies copies;
    private final Path state;

    /** The folder for the saved patches. It is outside the state directory, so that a purge leaves it alone. */
    private final Path patches;

    /** One patch that was saved. The user can run {@code git apply} on it in the workspace. */
    public record Saved(Kind kind, String jobId, Path workspace, Path patch) {
        public enum Kind {
            HELD_RESULT,
            /** The commits in the job's copy that don't land, such as those on another branch. */
            SIDE_COMMITS
        }
    }

    public SnapshotRemoval(Environment environment, ProcessRunner processes) {
        this.copies =
                new Copies(environment, new Git(environment, processes), SnapshotLimits.STANDARD, processes, () -> {});
        this.state = environment.stateDirectory();
        this.patches = environment.userHome().resolve("agent-bridge-held-results");
    }

    /**
     * Saves the work that has not landed, and then removes everything. Returns false if there was nothing to remove.
     *
     * @throws IOException if some work can't be saved, in which case nothing was removed, or if something is in use
     */
    public boolean removeAll(Consumer<Saved> report) throws IOException {
        boolean hadCopies = !copies.recordFolders().isEmpty();
        copies.saveWorkOfKilledJobs(this::unsaved);
        List<SnapshotStore> stores = SnapshotStore.all(state);
        for (SnapshotStore store : stores) {
            for (WriteFolder folder : store.folders()) {
                save(folder, report);
            }
        }
        copies.removeAll();
        requireGone(copies.recordFolders());
        for (Path stray : PrivateFiles.list(state.resolve("copies"))) {
            PrivateFiles.deleteTree(stray);
        }
        stores.forEach(store -> store.prune(Instant.MAX, Set.of()));
        requireGone(
                SnapshotStore.all(state).stream().map(SnapshotStore::directory).toList());
        return hadCopies || !stores.isEmpty();
    }

    private void save(WriteFolder folder, Consumer<Saved> report) throws IOException {
        // A write in place has no result and no side commits. Its record is not read, so that a damaged one can't stop
        // the uninstall.
        if (!folder.has(WriteFolder.Part.RESULT) && folder.setAside().toFile().length() == 0) {
            return;
        }
        try {
            IsolatedResult result = copies.resultIn(folder).orElseThrow(() -> new IOException("its record is damaged"));
            String jobId = result.jobId();
            Path workspace = Workspace.of(folder.record()).root();
            Path held = patches.resolve(jobId + ".patch");
            if (result.writePatchIfWaiting(held)) {
                report.accept(new Saved(Saved.Kind.HELD_RESULT, jobId, workspace, held));
            }
            Optional<Path> commits = result.sideCommits();
            if (commits.isPresent()) {
                Path patch = PrivateFiles.createDirectories(patches).resolve(jobId + "-commits.patch");
                Files.copy(commits.get(), patch, StandardCopyOption.REPLACE_EXISTING);
                report.accept(new Saved(Saved.Kind.SIDE_COMMITS, jobId, workspace, patch));
            }
        } catch (IOException e) {
            throw unsaved(folder.directory(), e);
        }
    }

    private IOException unsaved(Path folder, IOException cause) {
        return new IOException(
                "the work in " + folder + " can't be saved as a patch in " + patches + ": " + IoErrors.describe(cause)
                        + ". Fix that, or delete " + folder + " if you don't need that work",
                cause);
    }

    private static void requireGone(List<Path> left) throws IOException {
        if (!left.isEmpty()) {
            throw new IOException(left.get(0) + " is in use or can't be deleted. Close your editors");
        }
    }
}
