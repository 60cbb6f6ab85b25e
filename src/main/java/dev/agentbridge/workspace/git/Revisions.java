package dev.agentbridge.workspace.git;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Turns the name that a caller gives a diff, such as {@code staged} or {@code main...work}, into commits of a
 * repository.
 */
public final class Revisions {
    public static final String UNCOMMITTED = "uncommitted";

    private static final String DEEPEN = " Run `git fetch --unshallow` there, and ask again.";

    private final Git.Runner repository;
    private final Path root;

    public Revisions(Git.Runner repository, Path root) {
        this.repository = repository;
        this.root = root;
    }

    /**
     * Returns the arguments of the git command that compares two commits, or a commit and the index. Returns empty if
     * one side of the comparison is the files on disk.
     */
    public Optional<List<String>> storedRange(String ref) throws IOException {
        int dots = ref.indexOf("...");
        if (dots < 0) {
            return ref.equals("staged")
                    ? Optional.of(List.of("diff-index", "--cached", base(UNCOMMITTED)))
                    : Optional.empty();
        }
        String from = dots == 0 ? "HEAD" : ref.substring(0, dots);
        String to = commit(ref.endsWith("...") ? "HEAD" : ref.substring(dots + 3));
        return Optional.of(List.of("diff-tree", "-r", mergeBase(commit(from), to), to));
    }

    /** The commit, or the empty tree, that the files on disk are compared with. */
    public String base(String ref) throws IOException {
        if (!ref.equals(UNCOMMITTED)) {
            return mergeBase(commit(ref), "HEAD");
        }
        Optional<String> head = find("HEAD");
        return head.isPresent()
                ? head.get()
                : repository
                        .run("hash-object", "-t", "tree", "--stdin")
                        .stdoutText()
                        .strip();
    }

    /** Returns a command that the user can run to make a partial clone fetch what the diff of this name needs. */
    public static String commandThatFetches(String ref) {
        boolean isOfHead = ref.equals(UNCOMMITTED) || ref.equals("staged");
        return "git diff --stat "
                + (isOfHead ? "HEAD" : Shell.quoteForUser(ref.contains("...") ? ref : ref + "...HEAD"));
    }

    /**
     * Returns the range with the commits that HEAD has and the repository's main branch lacks, if there are any. The
     * local main branch may be behind the remote's or ahead of it, so the one that leaves the fewest commits counts.
     */
    public Optional<String> rangeOfBranch() throws IOException {
        String remote = symbolicRef("--short", "refs/remotes/origin/HEAD");
        String checkedOut = symbolicRef("--no-short", "HEAD");
        String nearest = "";
        long fewest = Long.MAX_VALUE;
        for (String base : List.of(
                remote.replaceFirst("^origin/", ""), "main", "master", remote, "origin/main", "origin/master")) {
            // On the main branch itself, only the remote's can show which commits are new.
            if (base.isEmpty() || base.startsWith("-") || checkedOut.equals("refs/heads/" + base)) {
                continue;
            }
            Captured count = repository.attempt("rev-list", "--count", base + "..HEAD", "--");
            if (count.succeeded() && Long.parseLong(count.stdoutText().strip()) < fewest) {
                nearest = base;
                fewest = Long.parseLong(count.stdoutText().strip());
            }
        }
        return nearest.isEmpty() || fewest == 0 ? Optional.empty() : Optional.of(nearest + "...HEAD");
    }

    /** Returns the ref that this one points at, or an empty string. */
    private String symbolicRef(String form, String name) throws IOException {
        return repository
                .attempt("symbolic-ref", "--quiet", form, name)
                .stdoutText()
                .strip();
    }

    private String commit(String ref) throws IOException {
        boolean wellFormed = !ref.isBlank()
                && !ref.startsWith("-")
                && !ref.startsWith("^")
                && ref.chars().noneMatch(Character::isISOControl);
        return (wellFormed ? find(ref) : Optional.<String>empty()).orElseThrow(() -> unknown(ref));
    }

    private Optional<String> find(String ref) throws IOException {
        Captured commit = repository.attempt("rev-parse", "--verify", "--quiet", ref + "^{commit}");
        if (!commit.succeeded()) {
            // If the trouble is the repository and not the ref, this command throws with git's own reason.
            repository.run("rev-parse", "--git-dir");
        }
        return commit.succeeded() ? Optional.of(commit.stdoutText().strip()) : Optional.empty();
    }

    /**
     * Returns the commit at which the two histories parted, or {@code one} if they share none. A diff from {@code one}
     * itself would show its newer commits as if they had been reverted.
     */
    private String mergeBase(String one, String other) throws IOException {
        Captured mergeBase = repository.attempt("merge-base", one, other);
        if (!mergeBase.succeeded() && isShallow()) {
            throw new Refusal(root
                    + " is a shallow clone, and its history ends before the two sides of this diff parted." + DEEPEN);
        }
        return mergeBase.succeeded() ? mergeBase.stdoutText().strip() : one;
    }

    private Refusal unknown(String ref) {
        return new Refusal("\"" + Excerpts.oneLine(ref, 100) + "\" is not a commit in " + root
                + ". Name uncommitted, staged, a branch, tag or commit, or two of those as A...B."
                + (isShallow() ? " This is a shallow clone, which lacks older commits." + DEEPEN : ""));
    }

    private boolean isShallow() {
        return Repositories.top(root)
                .filter(top -> Files.exists(Repositories.commonDirectory(top).resolve("shallow")))
                .isPresent();
    }
}
