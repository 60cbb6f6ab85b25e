package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecordBuilder;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The tree of files that a write's snapshots and its write lock cover.
 *
 * @param repository the top of the work tree that the root is in; null outside git
 */
public record Workspace(Path root, @Nullable Path repository) {
    /**
     * Returns the repository around the directory, or the directory itself if there is none. A repository that contains
     * the home directory, as one for dotfiles does, is too large to be the workspace, so the directory itself is used
     * then too.
     */
    public static Workspace around(Path directory, Path home) {
        Path real = Folders.real(directory);
        Path top = Repositories.top(real).orElse(null);
        return new Workspace(top == null || Folders.real(home).startsWith(top) ? real : top, top);
    }

    public boolean isWholeRepository() {
        return root.equals(repository);
    }

    public static Workspace of(WriteRecord record) throws IOException {
        try {
            return new Workspace(
                    Path.of(record.root()), record.repository() == null ? null : Path.of(record.repository()));
        } catch (IllegalArgumentException | FileSystemNotFoundException e) {
            throw new IOException("its record is damaged", e);
        }
    }

    /**
     * Returns the top of the repository at this path. For the root, that is the repository which contains the
     * workspace.
     */
    Path repositoryAt(BytePath top) {
        return top.equals(BytePath.ROOT) && repository != null ? repository : top.in(root);
    }

    public WriteRecord started(String jobId, Heads heads) {
        return WriteRecordBuilder.builder()
                .format(RecordFiles.FORMAT)
                .root(root.toUri())
                .repository(repository == null ? null : repository.toUri())
                .head(heads.byTop().get(BytePath.ROOT))
                .nestedHeads(heads.nested())
                .stage(WriteRecord.Stage.STARTED)
                .jobId(jobId)
                .build();
    }
}
