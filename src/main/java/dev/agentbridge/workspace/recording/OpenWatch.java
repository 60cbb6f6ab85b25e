package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** A {@link Watch} whose first snapshot has been taken. {@code state} is the state directory. */
record OpenWatch(OpenRecording recording, Path state) implements Watch {
    private static final String NOTE = "This job was read-only, but these files changed while one of its steps ran.";

    @Override
    public void commandEnded() {
        recording.commandEnded();
    }

    @Override
    public Optional<Changes> finish(Footprint footprint) {
        try {
            return recording.end(locked -> {
                Optional<Changes> changes = footprint.known() ? storeIfAny(locked, footprint) : Optional.empty();
                if (changes.isEmpty()) {
                    recording.releaseClaim();
                    locked.forget();
                }
                return changes;
            });
        } catch (IOException | Refusal e) {
            return Optional.of(recording.postponed(e)).filter(any -> footprint.known());
        }
    }

    private Optional<Changes> storeIfAny(LockedFolder locked, Footprint footprint) throws IOException {
        Recorder.Scanned second = recording.scan(locked);
        StoredChanges seen = recording.compare(locked, second, footprint);
        StoredChanges stored = showsAWrite(seen.own()) ? recording.withoutOtherWrites(seen, footprint, state) : seen;
        if (!showsAWrite(stored.own())) {
            return Optional.empty();
        }
        Changes changes = recording.store(locked, second, stored, true);
        locked.note(WriteFolder.Event.WRITTEN);
        recording.tidy(locked);
        return Optional.of(changes.withNotes(
                Stream.concat(Stream.of(NOTE), changes.notes().stream()).toList()));
    }

    /** A change inside an ignored folder doesn't count, since caches and watchers make those all the time. */
    private static boolean showsAWrite(Delta own) {
        return !own.names().isEmpty()
                || own.uncovered().stream()
                        .map(own.after()::get)
                        .anyMatch(entry -> entry == null || entry.kind() != Entry.Kind.SKIPPED_DIRECTORY);
    }
}
