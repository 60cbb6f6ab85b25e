package dev.agentbridge.workspace.recording;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.BusyFiles;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.CloneProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Ignored;
import dev.agentbridge.workspace.history.KeptFiles;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the {@link KeptFiles} of a job that is about to start. A clone or a copy survives any edit. A hard link costs
 * nothing but survives only a deletion or a replacement, and programs such as gzip refuse a file that has one. So it
 * is used only where cloning fails and copying would be slow.
 */
public final class LargeFileKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(LargeFileKeeper.class);

    /** Each clone starts a program. */
    private static final int MOST_CLONES = 50;

    /** Copying is quick enough up to this many times the size of the largest file that a snapshot stores. */
    private static final int QUICK_COPY_FACTOR = 8;

    private final Environment environment;
    private final CloneProgram cloner;
    private final SnapshotLimits limits;

    private record LargeFile(BytePath name, Path path, Stat stat, boolean ignored) {}

    /** One way to give a file's content a second name. */
    private interface Way {
        void keep(Path file, Path target) throws IOException;
    }

    public LargeFileKeeper(Environment environment, ProcessRunner processes, SnapshotLimits limits) {
        this.environment = environment;
        this.cloner = new CloneProgram(environment, processes, Git.TIMEOUT);
        this.limits = limits;
    }

    /**
     * Keeps the large files among these skipped paths. One that can't be kept is left out, and is named by an undo if
     * the job destroys it.
     *
     * @param patient true to spend seconds on copying where links can't be made, as from another disk
     */
    void keep(Collection<BytePath> skipped, Path root, Ignored ignored, LockedFolder folder, boolean patient)
            throws IOException {
        List<LargeFile> files = largeAmong(skipped, root, ignored);
        if (files.isEmpty()) {
            return;
        }
        Path directory = PrivateFiles.createDirectories(KeptFiles.directoryOf(folder));
        Map<BytePath, Entry> list = new HashMap<>();
        int clonesLeft = MOST_CLONES;
        long copied = 0;
        for (LargeFile file : files) {
            String id = Integer.toString(list.size());
            Path target = directory.resolve(id);
            Stat kept = clonesLeft > 0 ? attempt(this::cloneFile, file, target) : null;
            clonesLeft = kept == null ? 0 : clonesLeft - 1;
            long total = copied + file.stat().size();
            boolean quick = total <= QUICK_COPY_FACTOR * limits.fileBytes();
            if (kept == null && !quick) {
                kept = attempt(LargeFileKeeper::link, file, target);
            }
            if (kept == null && (quick || (patient && total <= limits.grownFileBytes()))) {
                kept = attempt(this::copy, file, target);
                copied = total;
            }
            if (kept == null && quick) {
                kept = attempt(LargeFileKeeper::link, file, target);
            }
            if (kept != null) {
                list.put(
                        file.name(),
                        new Entry(Entry.Kind.FILE, file.stat().mode(), id, kept.identity(), file.ignored()));
            }
        }
        folder.write(WriteFolder.Part.KEPT, new Snapshot(list));
    }

    /** The files that git doesn't ignore come first, and then the smallest, so that those get the best protection. */
    private List<LargeFile> largeAmong(Collection<BytePath> skipped, Path root, Ignored ignored) throws IOException {
        long least = Math.min(limits.fileBytes(), SnapshotLimits.IGNORED_FILE_BYTES);
        List<LargeFile> files = new ArrayList<>();
        for (BytePath name : skipped) {
            Stat stat = Stat.of(name.in(root));
            if (stat != null && stat.kind() == Entry.Kind.FILE && stat.size() > least) {
                files.add(new LargeFile(name, name.in(root), stat, ignored.hides(name)));
            }
        }
        files.sort(Comparator.comparing(LargeFile::ignored)
                .thenComparingLong(file -> file.stat().size()));
        return files;
    }

    /** Returns the kept file's attributes, or null if this way failed or the file changed meanwhile. */
    private static @Nullable Stat attempt(Way way, LargeFile file, Path target) throws IOException {
        try {
            way.keep(file.path(), target);
            Stat source = Stat.of(file.path());
            Stat kept = Stat.of(target);
            if (source != null
                    && source.identity() == file.stat().identity()
                    && kept != null
                    && kept.size() == source.size()) {
                return kept;
            }
        } catch (IOException | UnsupportedOperationException e) {
            LOG.debug("One way to keep {} failed", file.path(), e);
        }
        BusyFiles.delete(target);
        return null;
    }

    private void cloneFile(Path file, Path target) throws IOException {
        if (!cloner.cloneTo(List.of(file), target)) {
            throw new IOException("it can't be cloned");
        }
    }

    /** Leaves room for the snapshot that follows the job. */
    private void copy(Path file, Path target) throws IOException {
        if (environment.stateDirectory().toFile().getUsableSpace() - Files.size(file) < limits.newBytes()) {
            throw new IOException("the disk is nearly full");
        }
        Files.copy(file, target, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
    }

    private static void link(Path file, Path target) throws IOException {
        Files.createLink(target, file);
    }
}
