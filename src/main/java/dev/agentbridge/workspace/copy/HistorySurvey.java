package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The files that hold one repository's history: git's objects and those of Git LFS. Objects that it borrows from other
 * repositories through {@code alternates} are listed as its own, so that a copy needs no path to any of them.
 *
 * @param files each file, keyed by the path that it gets below the copy's {@code .git} directory
 */
record HistorySurvey(Map<Path, Source> files) {
    static final HistorySurvey NONE = new HistorySurvey(Map.of());

    private static final Pattern LOOSE_FOLDER = Pattern.compile("[0-9a-f]{2}");
    private static final Pattern LOOSE_OBJECT = Pattern.compile("[0-9a-f]{38,}");

    /** Leaves out bitmaps and the like, which only speed git up, and the packs that git is still writing. */
    private static final Pattern PACK_PART = Pattern.compile("[^.].*\\.(pack|idx|promisor|mtimes)");

    /**
     * One file of the user's history.
     *
     * @param file its real path, since some tools build a repository's object store out of symbolic links
     */
    record Source(Path file, Stat stat) {
        /**
         * Identifies the file without its times. Git touches objects that it needs again, but never changes their
         * content.
         */
        long stamp() {
            return Stat.mix(Stat.mix(file.hashCode(), stat.inode()), stat.size());
        }
    }

    /** Lists the history's files. The list is empty for a folder that is not the top of a repository. */
    static HistorySurvey of(Path top) throws IOException {
        if (!Repositories.isTop(top)) {
            return NONE;
        }
        Path common = Repositories.commonDirectory(top);
        HistorySurvey survey = new HistorySurvey(new HashMap<>());
        survey.addTree(common.resolve("lfs/objects"), Path.of("lfs/objects"));
        Set<Path> stores = new LinkedHashSet<>();
        addWithAlternates(Folders.real(common.resolve("objects")), stores);
        for (Path store : stores) {
            survey.addObjects(store);
            if (!store.equals(common.resolve("objects"))) {
                survey.addTree(store.resolveSibling("lfs/objects"), Path.of("lfs/objects"));
            }
        }
        return survey;
    }

    long bytes() {
        return files.values().stream()
                .mapToLong(source -> TreeSurvey.onDisk(source.stat().size()))
                .sum();
    }

    private static void addWithAlternates(Path store, Set<Path> stores) throws IOException {
        Path list = store.resolve("info/alternates");
        if (!Files.isDirectory(store) || !stores.add(store) || !Files.exists(list)) {
            return;
        }
        for (String line : Files.readAllLines(list)) {
            if (!line.isEmpty() && !line.startsWith("#")) {
                String path = line.matches("\".*\"")
                        ? line.substring(1, line.length() - 1).replaceAll("\\\\([\"\\\\])", "$1")
                        : line;
                try {
                    addWithAlternates(Folders.real(store.resolve(path)), stores);
                } catch (InvalidPathException e) {
                    throw new IOException(list + " names a folder that Java can't open under this locale", e);
                }
            }
        }
    }

    /** Packs come last. A running {@code git gc} writes its pack before it removes loose objects, so none is missed. */
    private void addObjects(Path store) throws IOException {
        for (Path folder : PrivateFiles.list(store)) {
            if (LOOSE_FOLDER.matcher(folder.getFileName().toString()).matches()) {
                addFolder(folder, LOOSE_OBJECT.asMatchPredicate());
            }
        }
        addFolder(store.resolve("pack"), PACK_PART.asMatchPredicate());
    }

    private void addFolder(Path folder, Predicate<String> wanted) throws IOException {
        for (Path file : PrivateFiles.list(folder)) {
            if (wanted.test(file.getFileName().toString())) {
                add(file, Path.of("objects").resolve(folder.getFileName()).resolve(file.getFileName()));
            }
        }
    }

    private void addTree(Path folder, Path name) throws IOException {
        for (Path child : PrivateFiles.list(folder)) {
            if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
                addTree(child, name.resolve(child.getFileName()));
            } else {
                add(child, name.resolve(child.getFileName()));
            }
        }
    }

    private void add(Path file, Path name) throws IOException {
        Path real = Files.isSymbolicLink(file) ? Folders.real(file) : file;
        Stat stat = Stat.of(real);
        if (stat != null && stat.kind() == Entry.Kind.FILE) {
            files.putIfAbsent(name, new Source(real, stat));
        }
    }
}
