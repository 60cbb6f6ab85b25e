package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The branches of one repository, read once, against which the name of a new branch is checked. */
public final class BranchNames {
    static final String PREFIX = "refs/heads/";

    private static final List<String> IDENTITY =
            List.of("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL");

    private final Git.Runner repository;
    private final List<String> existing = new ArrayList<>();

    /** Refuses if no branch of any name could be made of a result in this workspace. */
    BranchNames(Workspace workspace, ResultTools tools) throws IOException {
        Path root = workspace.root();
        if (!workspace.isWholeRepository()) {
            throw new Refusal(root + " is not the top of a git repository, so no branch can be made of its changes."
                    + " Leave the branch out.");
        }
        repository = tools.git().inRepository(root, root);
        if (!asUser(repository, tools).attempt("var", "GIT_COMMITTER_IDENT").succeeded()) {
            throw new Refusal("Git doesn't know your name and email, so it can't make the commit. Set user.name and"
                    + " user.email with `git config`.");
        }
        repository
                .run("for-each-ref", "--format=%(refname)", "refs/heads")
                .stdoutText()
                .lines()
                .forEach(ref -> existing.add(ref.substring(PREFIX.length())));
        // A branch without a commit has no ref yet.
        Heads.read(root, tools.git())
                .filter(head -> head.branch().startsWith(PREFIX))
                .ifPresent(head -> existing.add(head.branch().substring(PREFIX.length())));
    }

    /** True if the two can't both be branches, because they are the same or one would be the other's folder. */
    public static boolean collide(String one, String other) {
        return one.equals(other) || isFolderOf(one, other) || isFolderOf(other, one);
    }

    public boolean isFree(String name) {
        return existing.stream().noneMatch(other -> collide(name, other));
    }

    public void requireNew(String name) throws IOException {
        String shown = "\"" + Excerpts.oneLine(name, 100) + "\"";
        if (name.startsWith("-")
                || Set.of("HEAD", "@").contains(name)
                || name.chars().anyMatch(Character::isISOControl)
                || !repository.attempt("check-ref-format", PREFIX + name).succeeded()) {
            throw new Refusal(
                    Refusal.Reason.MISUSE, shown + " is not a valid name for a branch. Choose one such as fix/login.");
        }
        Optional<String> taken =
                existing.stream().filter(other -> collide(name, other)).findFirst();
        if (taken.isPresent()) {
            throw new Refusal("The branch " + taken.get() + " already exists, so " + shown
                    + " can't be made. Choose another name.");
        }
    }

    /** Gives git the variables with the user's name and email, which some users set nowhere else. {@link Git} removes them. */
    static Git.Runner asUser(Git.Runner git, ResultTools tools) {
        Git.Runner named = git;
        for (String variable : IDENTITY) {
            Optional<String> value = tools.environment().get(variable);
            named = value.isPresent() ? named.withVariable(variable, value.get()) : named;
        }
        return named;
    }

    private static boolean isFolderOf(String folder, String name) {
        return name.startsWith(folder) && name.startsWith("/", folder.length());
    }
}
