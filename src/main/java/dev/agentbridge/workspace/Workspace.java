package dev.agentbridge.workspace;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The tree that a run's snapshots and its write lock cover.
 *
 * @param repository the top of the work tree that the root is in; null outside git
 */
record Workspace(Path root, @Nullable Path repository) {
    /** A directory's repository, or else the directory itself. A repository of dotfiles is not one big workspace. */
    static Workspace around(Path directory, Path home) {
        Path real = Folders.real(directory);
        Path top = Repositories.top(real).orElse(null);
        return new Workspace(top == null || Folders.real(home).startsWith(top) ? real : top, top);
    }

    boolean isWholeRepository() {
        return root.equals(repository);
    }

    static Workspace of(RunRecord run) throws IOException {
        try {
            return new Workspace(Path.of(run.root()), run.repository() == null ? null : Path.of(run.repository()));
        } catch (IllegalArgumentException | FileSystemNotFoundException e) {
            throw new IOException("its record is damaged", e);
        }
    }

    RunRecord started(@Nullable Head head) {
        return new RunRecord(
                RecordFiles.FORMAT,
                root.toUri(),
                repository == null ? null : repository.toUri(),
                head == null ? null : new RunRecord.HeadRecord(head.branch(), head.commit(), head.stash()),
                RunRecord.Stage.STARTED,
                null);
    }
}
