package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Captured;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The untracked files and directories that git's ignore rules hide just now. Each repository has its own rules. */
public final class Ignored {
    private final Workspace workspace;
    private final Path root;
    private final SnapshotStore store;
    private final Git git;
    private final Set<BytePath> names = new HashSet<>();

    /** The nested repositories whose rules have not been read yet. */
    private final List<BytePath> unread = new ArrayList<>();

    private boolean rootIsRead;

    public Ignored(Workspace workspace, SnapshotStore store, Git git) throws IOException {
        this(git, workspace, store);
        read();
    }

    private Ignored(Git git, Workspace workspace, SnapshotStore store) {
        this.workspace = workspace;
        this.root = workspace.root();
        this.store = store;
        this.git = git;
    }

    /**
     * Returns an instance for a {@link RecordingScope}, which asks git only when a scan meets a new path. Git walks the
     * whole tree to answer, and many jobs add no path.
     */
    public static Ignored whenNeeded(Workspace workspace, SnapshotStore store, Git git) {
        return new Ignored(git, workspace, store);
    }

    /** Adds a nested repository's rules, at once unless the root's are still unread. */
    void addRepository(BytePath top) throws IOException {
        unread.add(top);
        if (rootIsRead) {
            read();
        }
    }

    /** Asks git about each repository that it has not been asked about, outermost first. */
    void read() throws IOException {
        if (!rootIsRead && Files.isDirectory(root)) {
            add(BytePath.ROOT, workspace.isWholeRepository());
        }
        rootIsRead = true;
        while (!unread.isEmpty()) {
            add(unread.remove(0), true);
        }
    }

    /**
     * True if this very path is ignored, without a look at its parents. That is enough for a walk that never enters an
     * ignored directory.
     */
    boolean lists(BytePath name) {
        return names.contains(name);
    }

    /** Lists the ignored paths that are not inside an ignored directory. */
    public List<BytePath> topmost() {
        return names.stream().filter(name -> !hides(name.parent())).toList();
    }

    /** True if this path or a directory above it is ignored. */
    public boolean hides(BytePath name) {
        return name.isWithin(names);
    }

    /** Where git has no repository, or refuses the one that is there, the {@code .gitignore} files still count. */
    private void add(BytePath top, boolean isRepository) throws IOException {
        Path directory = top.in(root);
        String collapse = git.canCollapseIgnored(directory) ? "--directory" : "--no-directory";
        // The names must be spelt as on the disk, and git on macOS would compose their accents.
        String[] list = {
            "-c",
            "core.precomposeUnicode=false",
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            collapse
        };
        Captured listed = isRepository ? git.inRepository(directory, directory).attempt(list) : null;
        if (listed == null || !listed.succeeded()) {
            listed = git.overDirectory(store.directory(), directory).run(list);
        }
        List<BytePath> found = BytePath.fields(listed.stdout()).stream()
                .map(field ->
                        top.child(new BytePath(field.endsWith("/") ? field.substring(0, field.length() - 1) : field)))
                .toList();
        names.addAll(found);
        // Git also lists a directory that holds only ignored files, along with those files. Such a directory is not
        // ignored itself.
        found.forEach(name -> name.ancestors().forEach(names::remove));
        if (isRepository) {
            for (Path worktree : worktrees(directory)) {
                stopIgnoring(BytePath.of(root.relativize(worktree)));
            }
        }
    }

    /**
     * Lists the repository's linked work trees that lie inside it. They hold the user's work, although their folder is
     * often ignored.
     */
    private static List<Path> worktrees(Path repository) throws IOException {
        return Repositories.workTreesListedIn(repository.resolve(".git")).stream()
                .filter(top -> top.startsWith(repository) && Repositories.isTop(top))
                .toList();
    }

    /** Stops ignoring a directory and its parents, while everything else in those parents stays ignored. */
    private void stopIgnoring(BytePath directory) throws IOException {
        List<BytePath> parents = directory.ancestors();
        Collections.reverse(parents);
        for (BytePath above : parents) {
            if (names.remove(above)) {
                PrivateFiles.list(above.in(root)).forEach(child -> names.add(BytePath.of(root.relativize(child))));
            }
        }
        names.remove(directory);
    }
}
