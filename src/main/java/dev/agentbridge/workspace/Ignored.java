package dev.agentbridge.workspace;

import dev.agentbridge.process.Captured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The untracked files and directories that git's ignore rules hide just now. */
record Ignored(Set<BytePath> names) {
    /** Where git has no repository, or refuses the one that is there, the {@code .gitignore} files still count. */
    static Ignored in(Workspace workspace, SnapshotStore store, Git git) throws IOException {
        Path root = workspace.root();
        if (!Files.isDirectory(root)) {
            return new Ignored(Set.of());
        }
        String collapse = git.canCollapseIgnored(root) ? "--directory" : "--no-directory";
        String[] list = {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", collapse};
        if (workspace.isWholeRepository()) {
            Captured listed = git.inRepository(root, root).attempt(list);
            if (listed.succeeded()) {
                return parse(listed.stdout());
            }
        }
        return parse(git.overDirectory(store.directory(), root).run(list).stdout());
    }

    /** A directory that is listed along with its contents merely holds nothing else, and is not ignored itself. */
    private static Ignored parse(byte[] listing) {
        Set<BytePath> names = new HashSet<>();
        for (String field : BytePath.fields(listing)) {
            names.add(new BytePath(field.endsWith("/") ? field.substring(0, field.length() - 1) : field));
        }
        List.copyOf(names).forEach(name -> name.ancestors().forEach(names::remove));
        return new Ignored(names);
    }

    Ignored plus(BytePath name) {
        Set<BytePath> more = new HashSet<>(names);
        more.add(name);
        return new Ignored(more);
    }

    /** Enough for a walk that stops at each ignored directory. */
    boolean lists(BytePath name) {
        return names.contains(name);
    }

    boolean hides(BytePath name) {
        return lists(name) || name.ancestors().stream().anyMatch(this::lists);
    }
}
