package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gives the repositories of a private copy their history. Each object is a clone or a copy and never a hard link,
 * because an agent that writes to a linked file corrupts the user's repository.
 *
 * <p>An object is kept from one job to the next only while its stamp shows that nothing has touched it. So whatever an
 * agent damaged is copied again, and so are the hard links that earlier releases made, which have no stamps.
 *
 * <p>The objects that we made of the user's uncommitted files are kept in the same way, so that git need not compress
 * those files again for every job.
 */
final class HistoryMirror {
    /**
     * How often to try. The user's {@code git gc} may move an object into a new pack while we copy, and we must then
     * list the files again.
     */
    private static final int ATTEMPTS = 3;

    /** Stands in for the source's stamp of an object that we made. */
    private static final long OURS = 1;

    private final FillStamps stamps;
    private final Clones clones;
    private final Cancellation cancellation;

    /** Each file that now matches its source, with that source's stamp. */
    private final Map<Path, Long> matching = new HashMap<>();

    /** The objects that we made for an earlier job, in the repository that is being rebuilt. */
    private final Set<Path> earlier = new HashSet<>();

    HistoryMirror(FillStamps stamps, Clones clones, Cancellation cancellation) {
        this.stamps = stamps;
        this.clones = clones;
        this.cancellation = cancellation;
    }

    /**
     * Deletes everything in a copy's {@code .git}, except the objects that are untouched and that the user's repository
     * still has or that we made.
     */
    void clear(Path own, HistorySurvey history) throws IOException {
        clear(own, own, history);
    }

    /** Adds the objects that the copy's {@code .git} lacks. */
    void fill(Path own, Path usersTop) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                copyMissing(own, HistorySurvey.of(usersTop));
                return;
            } catch (NoSuchFileException repacked) {
                if (attempt == ATTEMPTS) {
                    throw new IOException("git keeps repacking " + usersTop + ". Wait until it has finished", repacked);
                }
            }
        }
    }

    /**
     * Keeps the objects with these ids for the next job, and deletes the others that we made for an earlier one. Those
     * may hold a file that is withheld by now.
     */
    void keepOurs(Path own, List<String> ids) throws IOException {
        for (String id : ids) {
            Path object = own.resolve("objects").resolve(id.substring(0, 2)).resolve(id.substring(2));
            matching.putIfAbsent(object, OURS);
            earlier.remove(object);
        }
        for (Path unused : earlier) {
            if (!matching.containsKey(unused)) {
                BusyFiles.delete(unused);
            }
        }
        earlier.clear();
    }

    /** Call this after our own git commands, which may touch objects, and before the agent starts. */
    void saveStamps() throws IOException {
        for (Map.Entry<Path, Long> file : matching.entrySet()) {
            Stat stat = Stat.of(file.getKey());
            if (stat != null) {
                stamps.add(file.getValue(), stat);
            }
        }
        stamps.save();
    }

    /** Returns true if anything is left at this path. It follows no link, since one could lead to the user's files. */
    private boolean clear(Path path, Path own, HistorySurvey history) throws IOException {
        Stat found = Stat.of(path);
        HistorySurvey.Source source = history.files().get(own.relativize(path));
        boolean kept = false;
        if (found != null && found.kind() == Entry.Kind.DIRECTORY) {
            if (found.mode() != 0700) {
                Stat.setMode(path, 0700);
            }
            for (Path child : PrivateFiles.list(path)) {
                kept |= clear(child, own, history);
            }
        } else if (found != null && source != null && stamps.matched(source.stamp(), found)) {
            matching.put(path, source.stamp());
            kept = true;
        } else if (found != null && source == null && stamps.matched(OURS, found)) {
            earlier.add(path);
            kept = true;
        }
        if (!kept) {
            PrivateFiles.deleteTree(path);
        }
        return kept;
    }

    private void copyMissing(Path own, HistorySurvey history) throws IOException {
        Map<Path, Map<Path, HistorySurvey.Source>> byFolder = new HashMap<>();
        history.files().forEach((name, source) -> {
            Path target = own.resolve(name);
            if (!matching.containsKey(target)) {
                byFolder.computeIfAbsent(Objects.requireNonNull(target.getParent()), folder -> new HashMap<>())
                        .put(target, source);
            }
        });
        for (Map.Entry<Path, Map<Path, HistorySurvey.Source>> folder : byFolder.entrySet()) {
            copyInto(PrivateFiles.createDirectories(folder.getKey()), folder.getValue());
        }
    }

    private void copyInto(Path folder, Map<Path, HistorySurvey.Source> byTarget) throws IOException {
        // A clone takes its source's name, which differs where the user's object is a symbolic link.
        Set<Path> cloned = clones.cloneLargest(
                byTarget.entrySet().stream()
                        .filter(file ->
                                file.getValue().file().endsWith(file.getKey().getFileName()))
                        .map(Map.Entry::getValue)
                        .collect(Collectors.toMap(
                                HistorySurvey.Source::file,
                                source -> source.stat().size())),
                folder);
        for (Map.Entry<Path, HistorySurvey.Source> file : byTarget.entrySet()) {
            if (cancellation.isCancelled()) {
                throw new IOException("it was cancelled");
            }
            Path source = file.getValue().file();
            if (!cloned.contains(source) || !source.endsWith(file.getKey().getFileName())) {
                Files.copy(
                        source, file.getKey(), StandardCopyOption.COPY_ATTRIBUTES, StandardCopyOption.REPLACE_EXISTING);
            }
            matching.put(file.getKey(), file.getValue().stamp());
        }
    }
}
