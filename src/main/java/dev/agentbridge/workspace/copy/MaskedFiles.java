package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Keeps the uncommitted content of withheld files out of a copy's git repository. If we committed that content, the
 * agent could print it with git in spite of any denial. So git gets each file's committed version, or an empty one, and
 * is told not to look at the file on disk. The file then stays as it is through a stash, a clean or a reset.
 */
final class MaskedFiles {
    private static final String LIST = ".git/agent-bridge-masked";
    private static final String LIST_IN_STORE = "masked";
    private static final String NO_FILE = "000000";
    private static final String NESTED_REPOSITORY = "160000";

    private final Path top;
    private final Git.Runner git;

    MaskedFiles(Path top, Git.Runner git) {
        this.top = top;
        this.git = git;
    }

    /** Masks each withheld file that has uncommitted content. Returns false if there is none. */
    boolean mask(Predicate<BytePath> withheld) throws IOException {
        Map<BytePath, String> versions = new TreeMap<>();
        String empty = null;
        for (String line : BytePath.fields(git.run(
                        "status",
                        "--porcelain=v2",
                        "-z",
                        "--untracked-files=all",
                        "--no-renames",
                        "--ignore-submodules")
                .stdout())) {
            // A tracked file's line has its mode in HEAD as the fourth field, and its object there as the seventh.
            boolean tracked = line.startsWith("1 ");
            if (!tracked && (!line.startsWith("? ") || line.endsWith("/"))) {
                continue;
            }
            String[] fields = line.split(" ", tracked ? 9 : 2);
            BytePath name = new BytePath(fields[fields.length - 1]);
            if ((tracked && fields[5].equals(NESTED_REPOSITORY)) || !withheld.test(name)) {
                continue;
            }
            if (tracked && !fields[3].equals(NO_FILE)) {
                versions.put(name, fields[3] + " " + fields[6]);
            } else {
                if (empty == null) {
                    empty = git.run("hash-object", "-w", "--stdin").stdoutText().strip();
                }
                versions.putIfAbsent(name, "100644 " + empty);
            }
        }
        // Skip a file that a folder has replaced, or whose folder a file has replaced. It has no content left to hide,
        // and git can't hold both paths.
        versions.keySet()
                .removeIf(name -> Files.isDirectory(name.in(top), LinkOption.NOFOLLOW_LINKS)
                        || name.ancestors().stream().anyMatch(above -> Files.isRegularFile(above.in(top))));
        if (versions.isEmpty()) {
            return false;
        }
        List<String> entries = versions.entrySet().stream()
                .map(entry -> entry.getValue() + "\t" + entry.getKey().bytes())
                .toList();
        byte[] names = BytePath.joinFields(versions.keySet().stream().map(BytePath::bytes));
        git.feed(BytePath.joinFields(entries.stream()), "update-index", "-z", "--index-info");
        git.feed(names, "update-index", "-z", "--skip-worktree", "--stdin");
        Files.write(top.resolve(LIST), names);
        return true;
    }

    List<BytePath> all() throws IOException {
        return read(top.resolve(LIST));
    }

    /** Lists the masked files of a whole copy in its store, where the list outlasts a {@code .git} that is deleted. */
    static void listIn(SnapshotStore store, List<BytePath> names) throws IOException {
        Path list = store.directory().resolve(LIST_IN_STORE);
        if (names.isEmpty()) {
            Files.deleteIfExists(list);
        } else {
            PrivateFiles.replace(list, BytePath.joinFields(names.stream().map(BytePath::bytes)));
        }
    }

    static List<BytePath> listedIn(SnapshotStore store) throws IOException {
        return read(store.directory().resolve(LIST_IN_STORE));
    }

    /**
     * Lists the masked files that are now missing or empty, or that git looks at again, as it does after a sparse
     * checkout. Git may have overwritten them.
     */
    List<BytePath> disturbed() throws IOException {
        List<BytePath> all = all();
        if (all.isEmpty()) {
            return all;
        }
        Set<String> tagged = new HashSet<>(
                BytePath.fields(git.attempt("ls-files", "-z", "-t").stdout()));
        return all.stream()
                .filter(name -> !tagged.contains("S " + name.bytes())
                        || name.in(top).toFile().length() == 0)
                .toList();
    }

    private static List<BytePath> read(Path list) throws IOException {
        return Files.exists(list)
                ? BytePath.fields(Files.readAllBytes(list)).stream()
                        .map(BytePath::new)
                        .toList()
                : List.of();
    }
}
