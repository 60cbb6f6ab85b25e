package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Captured;
import dev.agentbridge.store.WriteRecord.HeadRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * The repository of one folder in a private copy. It is made afresh for each job, with the user's history, branches and
 * name, and with no remote, hook or stash, so that no git command in it reaches the user's own.
 */
final class CopyRepository {

    private static final String SETTINGS =
            "^(user\\.(name|email)|filter\\..*|extensions\\.objectformat|core\\.(repositoryformatversion|autocrlf|eol|filemode|ignorecase|symlinks|longpaths|excludesfile|attributesfile|sparsecheckout.*))$";
    /**
     * The prefix of a second set of the user's refs, which keeps their starting values whatever the agent does to its
     * branches.
     */
    private static final String AT_START = "refs/agent-bridge/start/";

    /**
     * The first two settings keep the user's index valid for the copied files, although their inodes and change times
     * are new.
     */
    private static final String CONFIG = """
        [core]
        checkStat = minimal
        trustctime = false
        fsmonitor = false
        hooksPath = .git/hooks
        [gc]
        auto = 0
        [maintenance]
        auto = false
        [commit]
        gpgSign = false
        """;

    private final Path top;
    private final Git git;

    CopyRepository(Path top, Git git) {
        this.top = top;
        this.git = git;
    }

    /**
     * Makes the repository from the user's one at {@code original}. If git finds no repository there, the new one
     * starts without a history.
     *
     * @param withheld takes a path in the workspace, and says whether its uncommitted content must stay out of git
     */
    void create(Path original, HistorySurvey history, HistoryMirror objects, Predicate<Path> withheld)
            throws IOException {
        Path own = top.resolve(".git");
        objects.clear(own, history);
        PrivateFiles.createDirectories(own.resolve("refs"));
        PrivateFiles.createDirectories(own.resolve("objects"));
        HeadRecord head = Heads.read(original, git).orElse(null);
        if (head == null) {
            Files.writeString(own.resolve("config"), CONFIG);
            Files.writeString(own.resolve("HEAD"), "ref: refs/heads/main\n");
        } else {
            takeRefsAndIndex(original, own);
            // The objects come last, so that they include everything which the refs and the index name.
            objects.fill(own, original);
            Files.writeString(
                    own.resolve("HEAD"),
                    (head.branch().equals("HEAD") ? head.commit() : "ref: " + head.branch()) + "\n");
        }
        commitUnfinishedWork(name -> withheld.test(name.in(original)));
    }

    /**
     * Lists the files in which the agent may have lost the user's uncommitted work. The usual cause is that it moved
     * HEAD to a history without the commit that holds that work.
     */
    List<BytePath> filesWithLostWork() throws IOException {
        Git.Runner copy = git.inRepository(top, top);
        MaskedFiles masked = new MaskedFiles(top, copy);
        if (copy.attempt("merge-base", "--is-ancestor", Relocation.UNFINISHED, "HEAD")
                                .exitCode()
                        != 1
                || hasOnlyCommitted(copy)) {
            return masked.disturbed();
        }
        List<BytePath> files = new ArrayList<>(masked.all());
        files.addAll(BytePath.listedIn(
                copy.run("diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", Relocation.UNFINISHED)));
        return files;
    }

    /** Writes a patch of the agent's commits that HEAD doesn't reach. Returns false if there are none. */
    boolean writeSetAside(Path patch) throws IOException {
        try {
            git.inRepository(top, top)
                    .runTo(
                            patch,
                            "log",
                            "--patch",
                            "-m",
                            "--binary",
                            "--reverse",
                            "--no-ext-diff",
                            "--no-textconv",
                            "--no-color",
                            "--branches",
                            "--glob=refs/stas[h]",
                            "--not",
                            "HEAD",
                            "--glob=refs/agent-bridge/*",
                            "--");
        } catch (IOException hasNoCommit) {
            Files.deleteIfExists(patch);
        }
        return patch.toFile().length() > 0;
    }

    /**
     * True if only commits have moved HEAD. An amend drops the commit with the user's work from the history, but keeps
     * its content, so nothing is lost.
     */
    private static boolean hasOnlyCommitted(Git.Runner copy) throws IOException {
        return copy.attempt("log", "--walk-reflogs", "--format=%gs", "HEAD", "--")
                .stdoutText()
                .matches("(commit.*\n)++");
    }

    private void takeRefsAndIndex(Path original, Path own) throws IOException {
        Path users = HistorySurvey.gitDirectory(original);
        Path common = HistorySurvey.commonDirectory(users);
        Git.Runner source = git.inRepository(original, original);
        Files.write(own.resolve("config"), (settings(source) + CONFIG).getBytes(ISO_8859_1));
        source.runTo(
                own.resolve("packed-refs"),
                "for-each-ref",
                "--format=%(objectname) %(refname)%0a%(objectname) " + AT_START + "%(refname)",
                "refs/heads",
                "refs/tags",
                "refs/remotes");
        takeIfThere(common, own, "info/exclude", "info/attributes", "shallow");
        takeIfThere(users, own, "index", "info/sparse-checkout");
        takeIfThere(
                users,
                own,
                PrivateFiles.list(users).stream()
                        .map(file -> file.getFileName().toString())
                        .filter(name -> name.startsWith("sharedindex."))
                        .toArray(String[]::new));
        // Without this key, a checkout in the copy would leave git-crypt's files encrypted.
        takeIfThere(common, own, "git-crypt/keys/default");
    }

    private static String settings(Git.Runner source) throws IOException {
        StringBuilder config = new StringBuilder();
        for (String setting : BytePath.fields(
                source.attempt("config", "-z", "--get-regexp", SETTINGS).stdout())) {
            String[] pair = setting.split("\n", 2);
            String key = pair[0];
            int first = key.indexOf('.');
            int last = key.lastIndexOf('.');
            String section =
                    key.substring(0, first) + (first == last ? "" : " " + quoted(key.substring(first + 1, last)));
            config.append("[%s]\n%s = %s\n"
                    .formatted(section, key.substring(last + 1), quoted(pair.length < 2 ? "true" : pair[1])));
        }
        return config.toString();
    }

    private static String quoted(String text) {
        return '"' + text.replaceAll("[\"\\\\]", "\\\\$0").replace("\n", "\\n") + '"';
    }

    /**
     * Copies the files that exist. Their times are kept, because git uses the index file's time to decide whether it
     * can trust an entry.
     */
    private static void takeIfThere(Path from, Path to, String... names) throws IOException {
        for (String name : names) {
            if (Files.exists(from.resolve(name))) {
                PrivateFiles.createDirectories(
                        Objects.requireNonNull(to.resolve(name).getParent()));
                Files.copy(from.resolve(name), to.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
    }

    private void commitUnfinishedWork(Predicate<BytePath> withheld) throws IOException {
        Git.Runner copy = git.inRepository(top, top)
                .within(Duration.ofMinutes(30))
                .with(
                        "-c",
                        "user.name=agent-bridge",
                        "-c",
                        "user.email=agent-bridge@localhost",
                        "-c",
                        "core.safecrlf=false");
        // This refresh makes git see an edit that it was told to assume unchanged, so that the edit is committed too.
        Captured unused = copy.attempt("update-index", "-q", "--really-refresh");
        boolean masks = new MaskedFiles(top, copy).mask(withheld);
        // A failure is ignored here. Git exits with 1 if a nested repository has no commit, but still adds everything
        // else.
        unused = copy.attempt("add", "--all", "--ignore-errors");
        if (masks
                || !copy.attempt("diff", "--cached", "--quiet", "--no-ext-diff").succeeded()) {
            copy.run(
                    "commit",
                    "--quiet",
                    "--no-verify",
                    "--allow-empty",
                    "--untracked-files=no",
                    "-m",
                    "The user's unfinished work");
            copy.run("update-ref", Relocation.UNFINISHED, "HEAD");
        }
    }
}
