package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The files that have changed in the workspace since a result was begun. Build output that git doesn't ignore is part of
 * a result, and gets a new time when the result is merged into a copy. It was built without these changes, so the
 * sources among them must get a newer time still.
 */
final class ChangedSources {
    private final Path copy;

    /** Each changed file in the copy, as it was before the merge. */
    private final Map<Path, Stat> beforeMerging = new HashMap<>();

    /** The time at which a result's copy was first filled, which is kept beside the result. */
    record FirstFill(WriteFolder folder) {
        /** A result of an earlier release has no such time, and then every file counts as changed. */
        Instant read() {
            try {
                return Instant.parse(Files.readString(file()));
            } catch (IOException | DateTimeParseException unknown) {
                return Instant.EPOCH;
            }
        }

        void writeOnce(Instant time) throws IOException {
            if (!Files.exists(file())) {
                PrivateFiles.replace(file(), time.toString().getBytes(UTF_8));
            }
        }

        private Path file() {
            return folder.directory().resolve("first-fill");
        }
    }

    /** Call this once the copy has been filled from this survey, and before the result is merged into it. */
    ChangedSources(TreeSurvey workspace, Instant since, Path copy) throws IOException {
        this.copy = copy;
        collect(workspace, copy, since);
    }

    /**
     * Renews the times of the changed sources. A file that the result changed in the very same way is left alone, since
     * it is most likely an output that both sides built.
     */
    void renewAfterMerging(List<String> resultsPaths, CopyRecorder recorder) throws IOException {
        if (beforeMerging.isEmpty()) {
            return;
        }
        Set<String> inResult = Set.copyOf(resultsPaths);
        Ignored ignored = recorder.ignored();
        List<Path> sources = new ArrayList<>();
        for (Map.Entry<Path, Stat> file : beforeMerging.entrySet()) {
            BytePath name = BytePath.of(copy.relativize(file.getKey()));
            if (!ignored.hides(name)
                    && SourceTimes.mayBeSource(file.getKey())
                    // The result may have put a link in place of a folder above the file.
                    && Folders.real(file.getKey()).equals(file.getKey())
                    && !(inResult.contains(name.text()) && file.getValue().equals(Stat.of(file.getKey())))) {
                sources.add(file.getKey());
            }
        }
        SourceTimes.renew(sources, copy);
    }

    private void collect(TreeSurvey directory, Path path, Instant since) throws IOException {
        for (TreeSurvey child : directory.children()) {
            if (child.isDirectory()) {
                collect(child, path.resolve(child.name()), since);
            } else if (!child.stat().isSettledAt(since)) {
                Stat copied = Stat.of(path.resolve(child.name()));
                if (copied != null) {
                    beforeMerging.put(path.resolve(child.name()), copied);
                }
            }
        }
    }
}
