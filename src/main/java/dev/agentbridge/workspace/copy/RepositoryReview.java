package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Looks at what an agent has done with git in each repository of its copy. It finds the changes that only come from
 * moving HEAD, and saves the commits that don't land.
 */
final class RepositoryReview {
    private final Path root;
    private final Path tree;
    private final Git git;
    private final Snapshot first;
    private final Set<BytePath> firstTops;
    private final Delta result;
    private final Set<BytePath> masked;
    private final SideWork sideWork;
    private final Set<BytePath> pathsReset = new TreeSet<>();
    private final List<String> notes = new ArrayList<>();

    /** See {@link CopyRecorder.Found}. */
    record Findings(Set<BytePath> pathsReset, List<String> notes) {}

    /**
     * Prepares one review.
     *
     * @param first the copy as it was filled
     */
    RepositoryReview(CopyFiles files, Path root, Git git, Snapshot first, Delta result) throws IOException {
        this.root = root;
        this.tree = files.tree(root);
        this.git = git;
        this.first = first;
        this.firstTops = first.repositoryTops();
        this.result = result;
        this.masked = new HashSet<>(MaskedFiles.listedIn(files.store()));
        this.sideWork = new SideWork(tree, files.store().directory(), git);
    }

    /** Reviews the repositories with these top folders, and brings the patch of the commits that don't land up to date. */
    Findings of(List<Path> repositories, Path patch) throws IOException {
        for (Path repository : repositories) {
            BytePath top = BytePath.of(tree.relativize(repository));
            try {
                review(repository, top);
            } catch (IOException e) {
                notes.add("Git can't read the copy's repository" + Heads.where(top)
                        + ", so commits that the agent made there may not be saved: " + IoErrors.describe(e) + ".");
            }
        }
        Set<BytePath> leftOut = sideWork.saveTo(patch);
        if (Files.exists(patch)) {
            notes.add("The agent left commits that don't land, such as on another branch or in the stash. They apply"
                    + " with git am, and are in " + patch + ".");
        }
        if (!leftOut.isEmpty()) {
            notes.add("The patch of the agent's other commits leaves out these withheld or ignored files of yours: "
                    + BytePath.list(leftOut) + ".");
        }
        return new Findings(pathsReset, notes);
    }

    private void review(Path repository, BytePath top) throws IOException {
        AgentCommits commits = new AgentCommits(repository, git);
        MaskedFiles masks = new MaskedFiles(repository, git.inRepository(repository, repository));
        masks.all().forEach(name -> masked.add(top.child(name)));
        // Only files land. So the whole history is set aside if the repository is new, or is in an ignored folder.
        boolean headLands = firstTops.contains(top);
        if (headLands && result.files().stream().anyMatch(name -> name.isWithin(top))) {
            if (commits.followsStart()) {
                markAsReset(top, masks.disturbed());
                if (commits.hasMergedOthersCommits()) {
                    notes.add("The agent merged another branch" + Heads.where(top) + ". Its changes land as uncommitted"
                            + " edits, and your git won't know of the merge.");
                }
            } else {
                markAsReset(top, masks.all());
                headLands = !markAsReset(top, commits.filesChangedByMovingHead());
            }
        }
        // In a repository of the user's that lies in an ignored folder, the tracked files are no secret.
        boolean mayHoldIgnored = !(commits.isUsers() && first.isBlindTo(top));
        sideWork.add(
                top,
                commits,
                headLands,
                result.after(),
                name -> masked.contains(name) || (mayHoldIgnored && isUsersIgnored(name)));
    }

    /** Returns false if the result changes none of these files. */
    private boolean markAsReset(BytePath top, List<BytePath> files) {
        List<BytePath> changed = files.stream()
                .map(top::child)
                .filter(name -> result.changed().contains(name))
                .toList();
        pathsReset.addAll(changed);
        return !changed.isEmpty();
    }

    private boolean isUsersIgnored(BytePath name) {
        Entry known = first.get(name);
        return (known != null && known.withheld())
                || (first.isBlindTo(name) && Files.exists(name.in(root), LinkOption.NOFOLLOW_LINKS));
    }
}
