package dev.agentbridge.workspace;

import dev.agentbridge.disk.PrivateFiles;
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
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a plan, one atomic step at a time, so that after a kill every file is either old or new. */
final class Restorer {
    /** Always the same, so that the next attempt can clear away what a killed one left. */
    static final BytePath DRAFT = new BytePath(".agent-bridge-undo.tmp");

    private static final Logger LOG = LoggerFactory.getLogger(Restorer.class);

    private final Path root;
    private final RunFiles run;
    private final Snapshot expected;
    private final ObjectStore objects;

    /** @param expected the state that the plan was made for */
    Restorer(Path root, RunFiles run, Snapshot expected) {
        this.root = root;
        this.run = run;
        this.expected = expected;
        this.objects = run.store().objects();
    }

    /** Makes sure of every byte that is to be written, without touching the workspace. */
    void prepare(UndoPlan plan, Git git) throws IOException {
        Map<BytePath, Entry> links = new HashMap<>();
        for (Entry entry : plan.filesToWrite.values()) {
            objects.copy(entry.id(), OutputStream.nullOutputStream());
            if (entry.kind() == Entry.Kind.LINK) {
                links.put(new BytePath(entry.id()), entry);
            }
        }
        if (!links.isEmpty()) {
            // Git makes the links, because Java would tidy a target such as "dir/".
            git.inStore(run.store().directory())
                    .withVariable(
                            "GIT_INDEX_FILE", run.scratch().resolve("index").toString())
                    .with("--work-tree=" + PrivateFiles.createDirectories(run.scratch()))
                    .run("read-tree", "--reset", "-u", objects.addTree(new Snapshot(links)));
        }
    }

    void apply(UndoPlan plan) throws IOException {
        makeWritable(plan.directoriesToRemove);
        makeWritable(plan.directoryModes.keySet());
        for (BytePath name : plan.filesToRemove) {
            requireUnchanged(name, expected.content(name));
            Files.delete(name.in(root));
        }
        for (BytePath name : plan.directoriesToRemove.descendingSet()) {
            try {
                Files.deleteIfExists(name.in(root));
            } catch (DirectoryNotEmptyException e) {
                LOG.debug("Kept {}, which holds a repository or a new file", name.text());
            }
        }
        for (Map.Entry<BytePath, Integer> directory : plan.directoryModes.entrySet()) {
            Path path = directory.getKey().in(root);
            requireRealParent(path);
            Stat.setMode(PrivateFiles.createDirectories(path), directory.getValue() | 0700);
        }
        for (Map.Entry<BytePath, Entry> file : plan.filesToWrite.entrySet()) {
            write(file.getKey(), file.getValue());
        }
        for (Map.Entry<BytePath, Integer> directory :
                plan.directoryModes.descendingMap().entrySet()) {
            Stat.setMode(directory.getKey().in(root), directory.getValue());
        }
    }

    /** Refuses a path that leads through a link, which could point anywhere. */
    static void requireRealParent(Path path) throws IOException {
        Path parent = path.getParent();
        while (parent != null && !Files.exists(parent, LinkOption.NOFOLLOW_LINKS)) {
            parent = parent.getParent();
        }
        if (parent != null && !parent.toRealPath().equals(parent)) {
            throw new IOException(parent + " now leads through a symbolic link");
        }
    }

    /** For directories that the run left read-only. */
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
                Files.copy(run.scratch().resolve(entry.id()), draft, LinkOption.NOFOLLOW_LINKS);
            } else {
                try (FileChannel file =
                        PrivateFiles.open(draft, StandardOpenOption.WRITE, StandardOpenOption.CREATE_NEW)) {
                    objects.copy(entry.id(), Channels.newOutputStream(file));
                }
                keepOwner(target, draft);
                Stat.setMode(draft, entry.mode());
            }
            requireUnchanged(name, expected.content(name));
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** The write lock keeps agents out, but not the user's editor. */
    private void requireUnchanged(BytePath name, @Nullable Entry planned) throws IOException {
        Path path = name.in(root);
        requireRealParent(path);
        if (!matches(path, planned)) {
            throw new IOException(name.text() + " changed meanwhile");
        }
    }

    private boolean matches(Path path, @Nullable Entry planned) throws IOException {
        Stat stat = Stat.of(path);
        if (stat == null || planned == null) {
            return stat == null && planned == null;
        }
        if (stat.kind() != planned.kind()) {
            return false;
        }
        return stat.stamp() == planned.stamp()
                || Entry.same(planned, TreeScan.read(path, stat, objects, Instant.now()));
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
}
