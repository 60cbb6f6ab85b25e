package dev.agentbridge.workspace;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Captured;
import dev.agentbridge.store.RunRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a repository stands.
 *
 * @param branch a full ref name, or {@code HEAD} when detached
 * @param commit empty before the first commit
 * @param stash the newest stash, or empty
 */
record Head(String branch, String commit, String stash) {
    /** Null when there is no repository that git will read. */
    static @Nullable Head of(Path repository, Git git) throws IOException {
        if (!Repositories.isTop(repository)) {
            return null;
        }
        Git.Runner call = git.inRepository(repository, repository);
        // As a pattern, the stash may be missing without failing the command.
        Captured parsed =
                call.attempt("rev-parse", "HEAD", "--glob=refs/stas[h]", "--symbolic-full-name", "HEAD", "--");
        List<String> lines =
                parsed.stdoutText().lines().filter(line -> !line.equals("--")).toList();
        if (parsed.succeeded() && lines.size() >= 2) {
            return new Head(lines.get(lines.size() - 1), lines.get(0), lines.size() > 2 ? lines.get(1) : "");
        }
        Captured unborn = call.attempt("symbolic-ref", "HEAD");
        return unborn.succeeded() ? new Head(unborn.stdoutText().strip(), "", "") : null;
    }

    static @Nullable Head atStartOf(RunRecord run) {
        RunRecord.HeadRecord head = run.head();
        return head == null ? null : new Head(head.branch(), head.commit(), head.stash());
    }

    /** What the run did to the history, if that rules out an undo. */
    static Optional<String> move(@Nullable Head before, @Nullable Head after) {
        if (after == null) {
            return Optional.empty();
        }
        if (before == null) {
            return after.commit.isEmpty() ? Optional.empty() : Optional.of("created a repository and committed to it");
        }
        if (!before.branch.equals(after.branch)) {
            return Optional.of("switched branch from " + before.place() + " to " + after.place());
        }
        return before.commit.equals(after.commit)
                ? Optional.empty()
                : Optional.of("committed or moved HEAD, from " + before.shortCommit() + " to " + after.shortCommit());
    }

    /** What else the run did to the repository that an undo would leave as it is. */
    static Optional<String> remark(@Nullable Head before, @Nullable Head after) {
        if (before == null) {
            return Optional.ofNullable(after)
                    .map(head -> "The run created a git repository, which undo leaves in place.");
        }
        if (after == null) {
            return Optional.of("The run removed or broke .git. Undo restores the files, but not the history.");
        }
        return before.stash.equals(after.stash)
                ? Optional.empty()
                : Optional.of("The run changed git's stash. Undo restores the files and leaves the stash as it is.");
    }

    private String place() {
        return branch.equals("HEAD") ? shortCommit() : branch.replaceFirst("^refs/heads/", "");
    }

    private String shortCommit() {
        return commit.isEmpty() ? "no commit" : commit.substring(0, Math.min(commit.length(), 10));
    }
}
