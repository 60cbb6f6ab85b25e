package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Captured;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Collects an agent's work in git that doesn't land, such as commits on another branch or in the stash, and adds it to the
 * job's {@link SidePatch}. */
final class SideWork {
    private static final Duration LONGEST = Duration.ofMinutes(30);

    /** A fixed date gives the same files the same commit, so that a later save doesn't add them again. */
    private static final String FIXED_DATE = "1000000000 +0000";

    private final Path tree;
    private final Path store;
    private final Path scratch;
    private final Git git;
    private final List<SidePatch.Part> parts = new ArrayList<>();
    private final Set<String> landing = new HashSet<>();

    /**
     * Starts an empty collection.
     *
     * @param store the copy's snapshot store, whose lock the caller holds
     */
    SideWork(Path tree, Path store, Git git) throws IOException {
        this.tree = tree;
        this.store = store;
        this.scratch = store.resolve("side-work");
        this.git = git;
        PrivateFiles.deleteTree(scratch);
    }

    /**
     * Adds the commits of one repository.
     *
     * @param headLands true if the files that HEAD's commits changed are part of the result
     * @param result the result's files, which include those of any linked work tree that lands
     * @param withheld says of a path in the copy whether its content must stay out of the patch
     */
    void add(BytePath top, AgentCommits commits, boolean headLands, Snapshot result, Predicate<BytePath> withheld)
            throws IOException {
        Set<String> inResult = headLands ? commits.inHead() : Set.of();
        landing.addAll(inResult);
        addCommits(top, commits.allBut(inResult), withheld);
        for (Path linked : ownWorkTrees(top)) {
            if (BytePath.under(tree, linked).filter(result::isDirectory).isEmpty()) {
                addCommits(top, commitFilesOf(linked, top), withheld);
            }
        }
    }

    /** Brings the patch up to date, and returns the withheld paths that were left out of it. */
    Set<BytePath> saveTo(Path patch) throws IOException {
        try {
            return new SidePatch(patch).update(parts, landing, scratch.resolve("draft"));
        } finally {
            PrivateFiles.deleteTree(scratch);
        }
    }

    private void addCommits(BytePath top, List<AgentCommits.Aside> commits, Predicate<BytePath> withheld)
            throws IOException {
        if (commits.isEmpty()) {
            return;
        }
        String pairs = commits.stream()
                .map(commit -> commit.id() + (commit.base() == null ? "" : " " + commit.base()) + "\n")
                .collect(Collectors.joining());
        String folder = top.equals(BytePath.ROOT) ? "" : top.text() + "/";
        Git.Runner diff = git.inRepository(top.in(tree), top.in(tree))
                .with(
                        "diff-tree",
                        "--stdin",
                        "--root",
                        "--patch",
                        "--binary",
                        "--pretty=mboxrd",
                        "--no-renames",
                        "--no-ext-diff",
                        "--no-textconv",
                        "--src-prefix=a/" + folder,
                        "--dst-prefix=b/" + folder);
        Path file = scratch.resolve("part-" + parts.size());
        PrivateFiles.open(file, StandardOpenOption.WRITE).close();
        Captured written = diff.processes().captureTo(file, diff.base(), pairs.getBytes(ISO_8859_1), LONGEST);
        if (!written.succeeded()) {
            throw new IOException("git can't make a patch (" + Excerpts.oneLine(written.stderr(), 300) + ")");
        }
        parts.add(new SidePatch.Part(
                file,
                commits.stream().collect(Collectors.toMap(AgentCommits.Aside::id, AgentCommits.Aside::foundIn)),
                withheld));
    }

    /** A folder counts only if it points back at the repository, since the agent could have listed any folder there. */
    private List<Path> ownWorkTrees(BytePath top) throws IOException {
        Path gitDirectory = Repositories.gitDirectory(top.in(tree));
        return Repositories.workTreesListedIn(gitDirectory).stream()
                .filter(linked -> gitDirectory
                        .resolve("worktrees")
                        .equals(Repositories.gitDirectory(linked).getParent()))
                .toList();
    }

    /** Makes a commit of a linked work tree's uncommitted files, if it has any. No branch or index is changed. */
    private List<AgentCommits.Aside> commitFilesOf(Path linked, BytePath top) throws IOException {
        Captured parsed = git.inRepository(linked, linked).attempt("rev-parse", "HEAD", "HEAD^{tree}");
        List<String> head = parsed.succeeded() ? parsed.stdoutText().lines().toList() : List.of();
        Path objects = Repositories.gitDirectory(top.in(tree)).resolve("objects");
        if (!Folders.real(objects).startsWith(tree)) {
            throw new IOException(objects + " leads out of the copy");
        }
        // Git runs with our store's settings, because those of the copy could name a filter program of the agent's.
        Git.Runner files = git.overDirectory(store, linked)
                .within(LONGEST)
                .with("-c", "user.name=agent-bridge", "-c", "user.email=agent-bridge@localhost")
                .withVariable("GIT_OBJECT_DIRECTORY", objects.toString())
                .withVariable(
                        "GIT_INDEX_FILE",
                        PrivateFiles.createDirectories(scratch).resolve("index").toString())
                .withVariable("GIT_AUTHOR_DATE", FIXED_DATE)
                .withVariable("GIT_COMMITTER_DATE", FIXED_DATE);
        files.run("read-tree", head.isEmpty() ? "--empty" : head.get(0));
        files.run("add", "--all");
        String content = files.run("write-tree").stdoutText().strip();
        if (head.contains(content)) {
            return List.of();
        }
        String id = files.run("commit-tree", "--no-gpg-sign", "-m", "Uncommitted work in a linked work tree", content)
                .stdoutText()
                .strip();
        return List.of(new AgentCommits.Aside(id, head.isEmpty() ? null : head.get(0), "a linked work tree"));
    }
}
