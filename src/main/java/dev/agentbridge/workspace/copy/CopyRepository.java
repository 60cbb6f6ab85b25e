package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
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
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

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

    /** Names the commit that the user's HEAD was on. */
    static final String USERS_HEAD = "refs/agent-bridge/head";

    /**
     * The first two settings keep the user's index valid for the copied files, although their inodes and change times
     * are new.
     */
    private static final String CONFIG = """
        [core]
        checkStat = minimal
        trustctime = false
        fsmonitor = false
        logAllRefUpdates = true
        hooksPath = .git/hooks
        [gc]
        auto = 0
        [maintenance]
        auto = false
        [commit]
        gpgSign = false
        """;

    /**
     * Git accepts that objects are missing only if some remote has promised them. No such remote exists, so its name is
     * what git prints when a command needs one of them.
     */
    private static final String PARTIAL = """
            [core]
            repositoryformatversion = 1
            [extensions]
            partialClone = copy-of-a-partial-clone-that-lacks-older-files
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
     * @return the files whose content was kept out of git
     */
    List<BytePath> create(Path original, HistorySurvey history, HistoryMirror objects, Predicate<Path> withheld)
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
            if (!head.commit().isEmpty()) {
                PrivateFiles.replace(own.resolve(USERS_HEAD), (head.commit() + "\n").getBytes(ISO_8859_1));
            }
        }
        switchOffConfiguredHooks(own);
        objects.keepOurs(own, commitUnfinishedWork(name -> withheld.test(name.in(original))));
        return new MaskedFiles(top, git.inRepository(top, top)).all();
    }

    private void takeRefsAndIndex(Path original, Path own) throws IOException {
        Path users = Repositories.gitDirectory(original);
        Path common = Repositories.commonDirectory(original);
        Git.Runner source = git.inRepository(original, original);
        Files.write(
                own.resolve("config"),
                (settings(source) + CONFIG + (Repositories.isPartialClone(original) ? PARTIAL : ""))
                        .getBytes(ISO_8859_1));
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

    /** The user's global config applies in the copy too, and its hooks must not run for an agent's commits there. */
    private void switchOffConfiguredHooks(Path own) throws IOException {
        for (String hook : git.configuredHooks(top)) {
            Files.writeString(
                    own.resolve("config"), "[hook " + quoted(hook) + "]\nenabled = false\n", StandardOpenOption.APPEND);
        }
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

    /** Returns the ids of the files' contents that the commit adds. */
    private List<String> commitUnfinishedWork(Predicate<BytePath> withheld) throws IOException {
        Git.Runner copy = git.inRepository(top, top)
                .within(Duration.ofMinutes(30))
                .with(
                        "-c",
                        "user.name=agent-bridge",
                        "-c",
                        "user.email=agent-bridge@localhost",
                        "-c",
                        "core.safecrlf=false",
                        // Above this size git would compress a file before it looks whether it has the object.
                        "-c",
                        "core.bigFileThreshold=1g");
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
            return contentsAdded(copy);
        }
        return List.of();
    }

    private List<String> contentsAdded(Git.Runner copy) throws IOException {
        // The list goes through a file because it has a line for every file of a folder outside git.
        Path list = top.resolve(".git/agent-bridge-added");
        copy.runTo(list, "diff-tree", "-r", "--root", "--no-commit-id", "--raw", "HEAD", "--");
        try (Stream<String> lines = Files.lines(list, ISO_8859_1)) {
            // A line starts with the old mode, the new mode, the old id and the new id.
            return lines.map(line -> line.split(" ", 5)[3]).toList();
        } finally {
            Files.delete(list);
        }
    }
}
