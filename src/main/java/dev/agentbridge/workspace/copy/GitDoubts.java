package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.HeadRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** Finds what in the user's repositories makes it doubtful that they expect a result there now. */
final class GitDoubts {
    private static final String DETACHED = "HEAD";

    /** Git keeps each of these files for as long as the operation is unfinished. The first that is found names it. */
    private static final List<Map.Entry<String, String>> OPERATIONS = List.of(
            Map.entry("rebase-merge", "a rebase"),
            Map.entry("rebase-apply/applying", "applying patches"),
            Map.entry("rebase-apply", "a rebase"),
            Map.entry("MERGE_HEAD", "a merge"),
            Map.entry("CHERRY_PICK_HEAD", "a cherry-pick"),
            Map.entry("REVERT_HEAD", "a revert"),
            Map.entry("sequencer", "a cherry-pick or a revert"));

    private final WriteRecord record;
    private final Git git;

    /** The tops of the repositories that hold the result's files. */
    private final NavigableSet<Path> repositories = new TreeSet<>();

    GitDoubts(WriteRecord record, Collection<BytePath> files, Git git) throws IOException {
        this.record = record;
        this.git = git;
        Path root = Workspace.of(record).root();
        files.stream()
                .map(BytePath::parent)
                .distinct()
                .forEach(folder -> Repositories.top(folder.in(root)).ifPresent(repositories::add));
    }

    /**
     * Returns the HEAD that each repository had when a copy was filled. The branch is read from the copy, because the
     * user may have changed theirs while it was being made.
     */
    static Heads headsAtFill(Workspace workspace, Path copy, Snapshot filled, Git git) throws IOException {
        Heads heads = Heads.in(workspace, filled, git);
        if (workspace.isWholeRepository() && heads.byTop().containsKey(BytePath.ROOT)) {
            String line = Files.readString(copy.resolve(".git/HEAD")).strip();
            String branch = line.startsWith("ref: ") ? line.substring("ref: ".length()) : DETACHED;
            heads.byTop()
                    .computeIfPresent(BytePath.ROOT, (top, now) -> new HeadRecord(branch, now.commit(), now.stash()));
        }
        return heads;
    }

    Optional<WorkspaceReport.OpenOperation> openOperation() throws IOException {
        for (Path top : repositories) {
            Path directory = Repositories.gitDirectory(top);
            for (Map.Entry<String, String> operation : OPERATIONS) {
                if (Files.exists(directory.resolve(operation.getKey()))) {
                    return Optional.of(new WorkspaceReport.OpenOperation(operation.getValue(), top));
                }
            }
            // A stash or a squashed merge that conflicts leaves no such file.
            if (git.hasUnmergedFiles(top)) {
                return Optional.of(new WorkspaceReport.OpenOperation("resolving conflicts", top));
            }
        }
        return Optional.empty();
    }

    Optional<WorkspaceReport.OtherBranch> otherBranch() throws IOException {
        Path root = Workspace.of(record).root();
        Map<BytePath, HeadRecord> atStart = Heads.atStartOf(record).byTop();
        for (Path top : repositories) {
            HeadRecord then = atStart.get(BytePath.under(root, top).orElse(BytePath.ROOT));
            HeadRecord now = then == null ? null : Heads.read(top, git).orElse(null);
            if (then != null && now != null && hasLeft(then, now, top)) {
                return Optional.of(new WorkspaceReport.OtherBranch(place(then), place(now), top));
            }
        }
        return Optional.empty();
    }

    /** Without a branch, new commits on top of the old one continue the same work, and any other move leaves it. */
    private boolean hasLeft(HeadRecord then, HeadRecord now, Path top) throws IOException {
        return !then.branch().equals(now.branch())
                || (now.branch().equals(DETACHED)
                        && !git.inRepository(top, top)
                                .attempt("merge-base", "--is-ancestor", then.commit(), now.commit())
                                .succeeded());
    }

    private static String place(HeadRecord head) {
        return head.branch().equals(DETACHED)
                ? "commit " + head.commit().substring(0, Math.min(head.commit().length(), 10))
                : "the branch " + head.branch().replaceFirst("^refs/heads/", "");
    }
}
