package dev.agentbridge.store;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.Status;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a job's {@link Changes}. Release 0.1.0 stored neither {@code others} nor {@code unseen}.
 *
 * @param standing where the changes were when this record was written
 */
record ChangesRecord(
        Recorded coverage,
        List<FileRecord> files,
        @Nullable String patch,
        List<String> notes,
        @Nullable List<FileRecord> others,
        @Nullable String unseen,
        Changes.@Nullable Standing standing) {

    enum Recorded {
        DIFF_AND_UNDO,
        /** Release 0.1.0 stored this when HEAD had moved, and refused an undo. This release can undo such a job. */
        DIFF_ONLY,
        NONE,
        UNKNOWN
    }

    static ChangesRecord of(Changes changes) {
        return new ChangesRecord(
                changes.recorded() ? Recorded.DIFF_AND_UNDO : Recorded.NONE,
                changes.files().stream().map(FileRecord::of).toList(),
                changes.patch(),
                changes.notes(),
                changes.others().stream().map(FileRecord::of).toList(),
                changes.unseen(),
                changes.standing());
    }

    Changes read(Isolation isolation, Status status) {
        // Releases 0.1.0 and 0.2.0 stored no standing. Their isolated jobs ended held unless they succeeded and
        // were to land.
        boolean endedHeld = isolation.usesCopy() && (isolation == Isolation.HOLD || status != Status.OK);
        return new Changes(
                coverage != Recorded.NONE,
                files.stream().map(FileRecord::read).toList(),
                others == null
                        ? List.of()
                        : others.stream().map(FileRecord::read).toList(),
                patch,
                others == null ? "ignored paths and nested repositories" : unseen,
                notes.stream()
                        .map(note -> note.replace(", so there is no undo: take it back with git.", "."))
                        .toList(),
                Objects.requireNonNullElse(standing, endedHeld ? Changes.Standing.HELD : Changes.Standing.MADE),
                null,
                List.of());
    }

    record FileRecord(
            String path,
            Changes.Kind kind,
            int added,
            int removed,
            boolean binary,
            Changes.@Nullable Content content,
            @Nullable String movedFrom) {

        static FileRecord of(Changes.File file) {
            boolean binary = file.content() == Changes.Content.BINARY;
            return new FileRecord(
                    file.path(), file.kind(), file.added(), file.removed(), binary, file.content(), file.movedFrom());
        }

        Changes.File read() {
            Changes.Content implied = binary ? Changes.Content.BINARY : Changes.Content.TEXT;
            return new Changes.File(path, kind, content == null ? implied : content, added, removed, movedFrom);
        }
    }
}
