package dev.agentbridge.store;

import dev.agentbridge.model.Changes;
import java.util.List;
import java.util.stream.Stream;

/** The files of a held result, and the notes about them, after a person has changed what the job left. */
public record RevisionRecord(List<ChangesRecord.FileRecord> files, List<String> notes) {
    public static RevisionRecord of(Changes changes) {
        return new RevisionRecord(
                changes.files().stream().map(ChangesRecord.FileRecord::of).toList(), changes.notes());
    }

    /** The job's stored patch is out of date, so it is dropped. A reader who asks for the diff gets the present one. */
    public Changes over(Changes stored) {
        return stored.with()
                .recorded(true)
                .files(files.stream().map(ChangesRecord.FileRecord::read).toList())
                .patch(null)
                .notes(Stream.concat(stored.recorded() ? stored.notes().stream() : Stream.empty(), notes.stream())
                        .distinct()
                        .toList())
                .build();
    }
}
