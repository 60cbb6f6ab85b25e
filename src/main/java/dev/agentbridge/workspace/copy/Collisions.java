package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.PatchFile;
import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.undo.Merger;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Explains a landing's conflicts: which job or edit the result collides with, and in which lines. */
final class Collisions {
    /** Each file that is explained costs a few runs of git, and nobody reads about more than these. */
    private static final int MOST_FILES = 10;

    private static final int MOST_BYTES = 6 * 1024;

    private final LockedFolder folder;
    private final ResultTools tools;
    private final WaitingChanges waiting;
    private final Merger merger;

    /** Another job's changes that are in the workspace. */
    private record Rival(String jobId, Delta changes) {}

    Collisions(LockedFolder folder, ResultTools tools, WaitingChanges waiting) {
        this.folder = folder;
        this.tools = tools;
        this.waiting = waiting;
        this.merger = new Merger(tools.git(), folder);
    }

    /** Returns the conflicts, and names the job behind each edit that a job made. */
    Map<BytePath, PathReason> blamed(Landing landing) throws IOException {
        List<Rival> rivals = rivals();
        Map<BytePath, PathReason> reasons = new TreeMap<>(landing.conflicts());
        for (BytePath name : edited(landing)) {
            List<Rival> candidates = rivals.stream()
                    .filter(rival -> rival.changes().changed().contains(name))
                    .toList();
            Entry now = landing.found().content(name);
            List<String> suspects = new ArrayList<>();
            for (Rival rival : candidates) {
                Optional<Boolean> alone = isTheCause(rival.changes(), name, now);
                if (alone.orElse(false)) {
                    reasons.put(name, new PathReason(Kind.CHANGED_BY_LATER_JOB, rival.jobId()));
                    suspects.clear();
                    break;
                } else if (alone.isEmpty() || candidates.size() > 1) {
                    suspects.add(rival.jobId());
                }
            }
            if (!suspects.isEmpty()) {
                reasons.put(name, new PathReason(Kind.CHANGED_BY_JOBS_OR_EDITS, String.join(", ", suspects)));
            }
        }
        return reasons;
    }

    /**
     * Returns a patch that adds conflict markers around the colliding lines, and changes nothing else. It is empty if
     * no conflict is one of lines.
     */
    Gathered.Diff lines(Landing landing) throws IOException {
        Set<BytePath> shown = Set.copyOf(edited(landing));
        Landing withMarkers = waiting.intoWorkspace(shown::contains, true);
        Snapshot marked = withMarkers.changes().after().only(withMarkers.marked());
        Delta result = waiting.all().delta();
        Map<BytePath, Entry> plain = new HashMap<>();
        for (Map.Entry<BytePath, Entry> file : marked.entries().entrySet()) {
            BytePath name = file.getKey();
            plain.put(
                    name,
                    merger.keepingCurrentLines(
                            withMarkers.found().content(name),
                            result.before().content(name),
                            result.after().content(name),
                            file.getValue().mode()));
        }
        Path root = waiting.existingRoot();
        Path patch = PrivateFiles.createDirectories(folder.scratch()).resolve("collisions");
        TreeDiff.of(
                        Delta.between(new Snapshot(plain), marked),
                        folder.lockedStore(),
                        tools.git(),
                        tools.limits(),
                        Git.TIMEOUT)
                .writePatch(patch, false);
        return PatchFile.page(patch, root, 0, MOST_BYTES, Redaction.KEYS_ONLY).diff();
    }

    private static List<BytePath> edited(Landing landing) {
        return landing.conflicts().entrySet().stream()
                .filter(conflict -> Set.of(Kind.EDITED_SINCE, Kind.REMOVED_SINCE)
                        .contains(conflict.getValue().kind()))
                .map(Map.Entry::getKey)
                .limit(MOST_FILES)
                .toList();
    }

    /**
     * Says whether the result would merge if the rival's change were taken out of the file. Returns empty if that
     * change can't be taken out, because the same lines were changed again.
     */
    private Optional<Boolean> isTheCause(Delta rival, BytePath name, @Nullable Entry now) throws IOException {
        Entry without = rival.before().content(name);
        Entry made = rival.after().content(name);
        if (!Entry.same(now, made)) {
            without = now == null || made == null || without == null
                    ? null
                    : merger.revert(now, made, without).orElse(null);
            if (without == null) {
                return Optional.empty();
            }
        }
        Entry base = waiting.all().delta().before().content(name);
        Entry wanted = waiting.all().delta().after().content(name);
        return Optional.of(Entry.same(without, base)
                || (without != null
                        && base != null
                        && wanted != null
                        && merger.revert(without, base, wanted).isPresent()));
    }

    /** Lists the writes that have reached this workspace since the result's job began, newest first. */
    private List<Rival> rivals() throws IOException {
        Instant begun = Objects.requireNonNullElse(folder.record().result().begunAt(), Instant.MIN);
        List<Rival> rivals = new ArrayList<>();
        for (WriteFolder other : folder.store().folders()) {
            try {
                WriteRecord write = other.writtenAt(Part.AFTER).isBefore(begun) ? null : other.record();
                if (write != null
                        && write.jobId() != null
                        && write.standing().isInWorkspace()
                        && !other.directory().equals(folder.directory())) {
                    rivals.add(
                            new Rival(write.jobId(), StoredChanges.read(other).own()));
                }
            } catch (IOException unfinishedOrPruned) {
                // That job can't be named, but the conflict is still reported.
            }
        }
        rivals.sort(Comparator.comparing(Rival::jobId).reversed());
        return rivals;
    }
}
