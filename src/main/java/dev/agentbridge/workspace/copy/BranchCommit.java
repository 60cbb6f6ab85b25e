package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.store.WriteRecord.HeadRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commits a result on top of the user's HEAD, without their files or their index. It checks the result's paths out into
 * a scratch folder, merges there, and stages from there into an index of its own. So the user's filters and line endings
 * apply as they would to any commit, and a file that git encrypts is never committed as plain text.
 */
final class BranchCommit {
    private static final String SUBMODULE = "160000";

    private final Path root;
    private final String name;
    private final ResultTools tools;

    BranchCommit(Workspace workspace, String name, ResultTools tools) {
        this.root = workspace.root();
        this.name = name;
        this.tools = tools;
    }

    /** Returns the commit that a branch names, or empty if there is no such branch. */
    Optional<String> tipOf(String branch) throws IOException {
        Captured found = repository().attempt("rev-parse", "--verify", "--quiet", BranchNames.PREFIX + branch);
        return found.succeeded() ? Optional.of(found.stdoutText().strip()) : Optional.empty();
    }

    /** Returns the commit to build on for a result that goes on from this branch: its tip, or HEAD once that has it. */
    Optional<String> parentOn(String branch) throws IOException {
        Optional<String> tip = tipOf(branch);
        boolean isMerged = tip.isPresent()
                && repository()
                        .attempt("merge-base", "--is-ancestor", tip.get(), "HEAD")
                        .succeeded();
        return isMerged ? Optional.of(head().commit()) : tip;
    }

    /** The paths that don't merge with the parent. If there are none, {@code commit} is the commit that was made. */
    record Made(String commit, Map<BytePath, PathReason> conflicts) {}

    /** Makes the commit, which no branch names yet. With no {@code parent}, it goes on top of HEAD. */
    Made make(WaitingChanges waiting, Predicate<BytePath> chosen, @Nullable String parent, String message, Path scratch)
            throws IOException {
        Delta changes = waiting.all().delta().only(chosen);
        Path tree = Folders.real(PrivateFiles.createDirectories(scratch.resolve("branch")));
        Git.Runner staging = repository()
                .withVariable("GIT_DIR", Repositories.gitDirectory(root).toString())
                .withVariable("GIT_WORK_TREE", tree.toString())
                .withVariable("GIT_INDEX_FILE", scratch.resolve("branch-index").toString())
                .with("-C", tree.toString(), "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
                .with("-c", "core.safecrlf=false");
        String head = parent == null ? head().commit() : parent;
        staging.run("read-tree", head.isEmpty() ? "--empty" : head);
        checkOut(changes, staging, tree, scratch);

        Landing landing = waiting.intoFolder(tree, chosen, false);
        if (!landing.conflicts().isEmpty()) {
            Map<BytePath, PathReason> conflicts = new TreeMap<>();
            landing.conflicts()
                    .keySet()
                    .forEach(path -> conflicts.put(path, PathReason.of(PathReason.Kind.DIFFERS_FROM_HEAD)));
            return new Made("", conflicts);
        }
        landing.prepare();
        landing.write();
        Delta merged = landing.changes();
        Map<Boolean, List<BytePath>> byRemoval = merged.files().stream()
                .collect(Collectors.partitioningBy(path -> merged.after().content(path) == null));
        staging.feed(
                joined(byRemoval.getOrDefault(true, List.of())), "update-index", "--force-remove", "-z", "--stdin");
        staging.feed(joined(byRemoval.getOrDefault(false, List.of())), "update-index", "--add", "-z", "--stdin");

        // A partial clone lacks the files outside its sparse checkout, which the commit keeps as they are.
        List<String> commit = new ArrayList<>(List.of(
                "commit-tree",
                staging.run("write-tree", "--missing-ok").stdoutText().strip()));
        commit.addAll(head.isEmpty() ? List.of() : List.of("-p", head));
        Captured made = BranchNames.asUser(repository(), tools)
                .feed((message + "\n").getBytes(UTF_8), commit.toArray(String[]::new));
        return new Made(made.stdoutText().strip(), Map.of());
    }

    /** Gives the commit its branch, unless it has that already. Git refuses if someone has taken the name meanwhile. */
    void publish(String commit) throws IOException {
        if (!tipOf(name).equals(Optional.of(commit))) {
            BranchNames.asUser(repository(), tools)
                    .run("update-ref", "-m", "agent-bridge apply", BranchNames.PREFIX + name, commit, "");
        }
    }

    /** Writes HEAD's version of each changed file into the scratch folder, with anything that is in a file's way. */
    private void checkOut(Delta changes, Git.Runner staging, Path tree, Path scratch) throws IOException {
        Set<BytePath> files = Set.copyOf(changes.files());
        Set<BytePath> folders = new HashSet<>();
        files.forEach(file -> folders.addAll(file.ancestors()));
        Set<BytePath> nested = new TreeSet<>();
        folders.stream()
                .filter(folder -> !folder.equals(BytePath.ROOT) && Repositories.isTop(folder.in(root)))
                .forEach(nested::add);
        List<BytePath> wanted = new ArrayList<>();
        Path listing = scratch.resolve("branch-files");
        staging.runTo(listing, "ls-files", "-z", "--stage");
        for (String row : BytePath.fields(Files.readAllBytes(listing))) {
            BytePath path = new BytePath(row.substring(row.indexOf('\t') + 1));
            if (row.startsWith(SUBMODULE) && folders.contains(path)) {
                nested.add(path);
            } else if (path.isWithin(files) || folders.contains(path)) {
                wanted.add(path);
            }
        }
        if (!nested.isEmpty()) {
            throw new Refusal("The result changes files in " + BytePath.list(nested) + ", which is a repository of its"
                    + " own, so one commit can't hold them. Name the other paths, or apply it without a branch.");
        }
        staging.feed(joined(wanted), "checkout-index", "-z", "--stdin");
        for (BytePath path : wanted) {
            // Git keeps only whether a file is executable. Other permissions must not look like an edit.
            Entry base = changes.before().content(path);
            Stat found = Stat.of(path.in(tree));
            if (base != null
                    && found != null
                    && found.kind() == Entry.Kind.FILE
                    && base.kind() == Entry.Kind.FILE
                    && ((base.mode() ^ found.mode()) & 0100) == 0) {
                Stat.setMode(path.in(tree), base.mode());
            }
        }
    }

    private HeadRecord head() throws IOException {
        return Heads.read(root, tools.git()).orElseThrow(() -> new IOException("git can't read " + root));
    }

    private Git.Runner repository() throws IOException {
        return tools.git().inRepository(root, root);
    }

    private static byte[] joined(List<BytePath> paths) {
        return BytePath.joinFields(paths.stream().map(BytePath::bytes));
    }
}
