package dev.agentbridge.workspace.undo;

import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.OpenFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.PathReason.Kind;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.ObjectStore;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.text.Normalizer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out a {@link Restoration} one atomic step at a time, so that after a kill every file is either old or new.
 */
public final class Restorer {
    /**
     * The name under which a file is written before it is renamed into place. It is fixed, so that a later undo can
     * remove one that a kill left behind.
     */
    public static final BytePath DRAFT = new BytePath(".agent-bridge-undo.tmp");

    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

    private final Path root;
    private final LockedFolder folder;
    private final Snapshot expected;
    private final ObjectStore objects;

    private final Runnable beforeEachStep;

    /**
     * Makes a restorer for the files below {@code root}.
     *
     * @param expected the state of the files for which the restoration was worked out
     */
    public Restorer(Path root, LockedFolder folder, Snapshot expected, Runnable beforeEachStep) {
        this.beforeEachStep = beforeEachStep;
        this.root = root;
        this.folder = folder;
        this.expected = expected;
        this.objects = folder.objects();
    }

    /**
     * Adds the conflicts that only a look at the disk can reveal, so that the restoration doesn't fail after it has
     * deleted files.
     */
    public void findObstacles(Restoration restoration) throws IOException {
        Set<String> leaving = Stream.concat(
                        restoration.filesToRemove.stream(), restoration.directoriesToRemove.stream())
                .map(name -> folded(name.text()))
                .collect(Collectors.toSet());
        for (BytePath name : restoration.touched()) {
            BytePath parent = name.parent();
            if (expected.isDirectory(parent)
                    && !restoration.makesWritable(parent)
                    && !Files.isWritable(parent.in(root))) {
                restoration.conflicts.putIfAbsent(name, PathReason.of(Kind.FOLDER_NOT_WRITABLE));
            }
        }
        for (BytePath name : restoration.filesToWrite.keySet()) {
            boolean unlisted = expected.get(name) == null
                    && name.ancestors().stream().allMatch(above -> expected.content(above) == null);
            if (unlisted
                    && Files.exists(name.in(root), LinkOption.NOFOLLOW_LINKS)
                    && !leaving.contains(folded(name.text()))
                    && !name.isWithin(restoration.moves.keySet())) {
                restoration.conflicts.putIfAbsent(name, PathReason.of(Kind.OTHER_SPELLING_EXISTS));
            }
        }
    }

    /** Adds a conflict for each file that the restoration would replace or remove while a program is writing to it. */
    public void findFilesInUse(Restoration restoration) {
        Map<Path, BytePath> names = new HashMap<>();
        Stream.concat(restoration.filesToWrite.keySet().stream(), restoration.filesToRemove.stream())
                .forEach(name -> names.put(name.in(root), name));
        OpenFiles.among(names.keySet())
                .forEach(file -> restoration.conflicts.putIfAbsent(
                        Objects.requireNonNull(names.get(file)), PathReason.of(Kind.IN_USE)));
    }

    /** Checks that every byte to be written can be read from the store, without touching the workspace. */
    public void prepare(Restoration restoration, Git git) throws IOException {
        Map<BytePath, Entry> links = new HashMap<>();
        for (Entry entry : restoration.filesToWrite.values()) {
            objects.copy(entry.id(), OutputStream.nullOutputStream());
            if (entry.kind() == Entry.Kind.LINK) {
                links.put(new BytePath(entry.id()), entry);
            }
        }
        if (!links.isEmpty()) {
            // Git makes the links, because Java would drop the slash from a target such as "dir/".
            git.inStore(folder.store().directory())
                    .withVariable(
                            "GIT_INDEX_FILE", folder.scratch().resolve("index").toString())
                    .with("--work-tree=" + PrivateFiles.createDirectories(folder.scratch()))
                    .run("read-tree", "--reset", "-u", objects.addTree(new Snapshot(links)));
        }
    }

    public void apply(Restoration restoration) throws IOException {
        makeWritable(restoration.directoriesToRemove);
        makeWritable(restoration.directoryModes.keySet());
        for (BytePath name : restoration.filesToRemove) {
            beforeEachStep.run();
            requireUnchanged(name, expected.content(name));
            BusyFiles.delete(name.in(root));
        }
        for (Map.Entry<BytePath, BytePath> move : restoration.moves.entrySet()) {
            beforeEachStep.run();
            Path target = move.getValue().in(root);
            requireRealParent(move.getKey().in(root));
            requireRealParent(target);
            for (BytePath parent : new TreeSet<>(move.getValue().ancestors())) {
                makeDirectory(parent, restoration);
            }
            Files.move(move.getKey().in(root), target);
        }
        for (BytePath name : restoration.directoriesToRemove.descendingSet()) {
            beforeEachStep.run();
            try {
                Files.deleteIfExists(name.in(root));
            } catch (DirectoryNotEmptyException e) {
                LOG.debug("Kept {}, which holds a repository or a new file", name.text());
            }
        }
        for (BytePath name : restoration.directoryModes.keySet()) {
            beforeEachStep.run();
            makeDirectory(name, restoration);
        }
        for (Map.Entry<BytePath, Entry> file : restoration.filesToWrite.entrySet()) {
            beforeEachStep.run();
            write(file.getKey(), file.getValue());
        }
        for (Map.Entry<BytePath, Integer> directory :
                restoration.directoryModes.descendingMap().entrySet()) {
            Stat.setMode(directory.getKey().in(root), directory.getValue());
        }
    }

    /** Refuses a path that leads through a link, which could point anywhere. */
    public static void requireRealParent(Path path) throws IOException {
        for (Path parent = path.getParent(); parent != null; parent = parent.getParent()) {
            if (Files.isSymbolicLink(parent)) {
                throw new IOException(parent + " now leads through a symbolic link");
            }
        }
    }

    /** The directory is made writable for now. It gets its final mode after its files have been restored. */
    private void makeDirectory(BytePath name, Restoration restoration) throws IOException {
        Integer mode = restoration.directoryModes.get(name);
        if (mode != null) {
            Path path = name.in(root);
            requireRealParent(path);
            if (expected.get(name) == null && Files.exists(path) && !name.equals(BytePath.ROOT)) {
                respell(path);
            }
            // On Windows the directory must inherit the workspace's permissions, since setting a mode can't widen them
            // afterwards.
            Stat.setMode(Stat.UNIX ? PrivateFiles.createDirectories(path) : Files.createDirectories(path), mode | 0700);
        }
    }

    /**
     * Renames a directory back to its old spelling. On a disk that ignores case, it may already exist under the
     * spelling that the job gave it.
     */
    private static void respell(Path directory) throws IOException {
        String wanted = directory.getFileName().toString();
        List<Path> listing = PrivateFiles.list(Objects.requireNonNull(directory.getParent()));
        List<Path> alike = listing.stream()
                .filter(path -> folded(path.getFileName().toString()).equals(folded(wanted)))
                .toList();
        if (alike.size() == 1 && !alike.get(0).getFileName().toString().equals(wanted)) {
            Files.move(alike.get(0), directory, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static String folded(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** The job may have left a directory read-only, which would stop us from changing its files. */
    private void makeWritable(Set<BytePath> directories) throws IOException {
        for (BytePath name : directories) {
            Entry found = expected.get(name);
            if (found != null && expected.isDirectory(name) && (found.mode() & 0700) != 0700) {
                Stat.setMode(name.in(root), found.mode() | 0700);
            }
        }
    }

    private void write(BytePath name, Entry entry) throws IOException {
        Path target = name.in(root);
        Path draft = name.parent().child(DRAFT).in(root);
        requireRealParent(target);
        try {
            if (entry.kind() == Entry.Kind.LINK) {
                Files.copy(folder.scratch().resolve(entry.id()), draft, LinkOption.NOFOLLOW_LINKS);
            } else {
                try (FileChannel file =
                        PrivateFiles.open(draft, StandardOpenOption.WRITE, StandardOpenOption.CREATE_NEW)) {
                    objects.copy(entry.id(), Channels.newOutputStream(file));
                }
                keepOwner(target, draft);
                Stat.setMode(draft, entry.mode());
            }
            requireUnchanged(name, expected.content(name));
            BusyFiles.rename(draft, target);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /**
     * Throws if the file has changed since the restoration was worked out. The write lock keeps agents out, but not the
     * user's editor.
     */
    private void requireUnchanged(BytePath name, @Nullable Entry known) throws IOException {
        Path path = name.in(root);
        requireRealParent(path);
        if (!matches(path, known)) {
            throw new ChangedMeanwhile(name);
        }
    }

    private boolean matches(Path path, @Nullable Entry known) throws IOException {
        Stat stat = Stat.of(path);
        if (stat == null || known == null) {
            return stat == null && known == null;
        }
        if (stat.kind() != known.kind()) {
            return false;
        }
        return stat.stamp() == known.stamp() || Entry.same(known, TreeScan.read(path, stat, objects, Instant.now()));
    }

    private static void keepOwner(Path replaced, Path draft) throws IOException {
        if (Stat.UNIX && Files.isRegularFile(replaced, LinkOption.NOFOLLOW_LINKS)) {
            PosixFileAttributes owners = Files.readAttributes(replaced, PosixFileAttributes.class);
            PosixFileAttributeView view = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
            try {
                view.setGroup(owners.group());
                view.setOwner(owners.owner());
            } catch (FileSystemException e) {
                LOG.debug("Only root can give {} back to its owner", replaced, e);
            }
        }
    }

    /** Someone saved a file after the restoration was worked out. Working it out again may succeed. */
    public static final class ChangedMeanwhile extends IOException {
        ChangedMeanwhile(BytePath name) {
            super(name.text() + " changed meanwhile");
        }
    }
}
