package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The patch of what the user has not committed, or has changed since a ref. It only ever reads their repository. */
final class PendingChanges {
    private static final String UNCOMMITTED = "uncommitted";
    /** Less than the header of any file in a patch. */
    private static final int LEAST_BYTES_A_FILE = 40;

    private final Git git;
    private final SnapshotLimits limits;
    private final Path root;
    private final Git.Runner repository;
    private final int maxBytes;

    PendingChanges(Git git, SnapshotLimits limits, Workspace workspace, int maxBytes) throws IOException {
        if (workspace.repository() == null) {
            throw new Refusal(workspace.root()
                    + " is not in a git repository, so it has no diff. Set cwd to one, or leave diff out.");
        }
        this.git = git;
        this.limits = limits;
        this.root = workspace.root();
        this.repository = git.inRepository(workspace.repository(), root);
        this.maxBytes = maxBytes;
    }

    String since(String ref, Path scratch) throws IOException {
        String base = base(ref);
        Path patch = scratch.resolve("patch");
        withoutFilters()
                .runTo(
                        patch,
                        "diff-index",
                        "--patch",
                        "--find-renames",
                        "--relative",
                        "--no-ext-diff",
                        "--no-textconv",
                        "--ignore-submodules=dirty",
                        base,
                        "--");
        byte[] tracked = read(patch, 0);
        return new String(tracked, UTF_8) + untracked(scratch, tracked.length);
    }

    /** The files that differ from the last commit, or are untracked. */
    List<String> paths() throws IOException {
        byte[] tracked = withoutFilters()
                .run("diff-index", "-z", "--name-only", "--relative", base(UNCOMMITTED), "--")
                .stdout();
        byte[] untracked = repository
                .run("ls-files", "-z", "--others", "--exclude-standard")
                .stdout();
        return Stream.of(tracked, untracked)
                .flatMap(names -> BytePath.fields(names).stream())
                .map(name -> new BytePath(name).in(root).toString())
                .toList();
    }

    private String base(String ref) throws IOException {
        if (ref.isBlank()
                || ref.startsWith("-")
                || ref.startsWith("^")
                || ref.chars().anyMatch(Character::isISOControl)) {
            throw unknown(ref);
        }
        boolean uncommitted = ref.equals(UNCOMMITTED);
        Captured commit =
                repository.attempt("rev-parse", "--verify", "--quiet", (uncommitted ? "HEAD" : ref) + "^{commit}");
        if (!commit.succeeded()) {
            // Fails with git's own reason if the trouble is the repository and not the ref.
            repository.run("rev-parse", "--git-dir");
            if (!uncommitted) {
                throw unknown(ref);
            }
            return repository
                    .run("hash-object", "-t", "tree", "--stdin")
                    .stdoutText()
                    .strip();
        }
        String id = commit.stdoutText().strip();
        if (uncommitted) {
            return id;
        }
        // From where the two parted, or the ref's own newer commits would show as if they had been reverted here.
        Captured fork = repository.attempt("merge-base", id, "HEAD");
        return fork.succeeded() ? fork.stdoutText().strip() : id;
    }

    /** Git has no switch for filters, so each one that is configured is emptied. */
    private Git.Runner withoutFilters() throws IOException {
        Git.Runner call = repository;
        for (String key : BytePath.fields(
                repository.run("config", "-z", "--list", "--name-only").stdout())) {
            if (key.startsWith("filter.")) {
                if (!key.matches("[ -~&&[^=]]+")) {
                    throw new IOException("its configuration names a filter that can't be switched off");
                }
                call = call.with("-c", key + "=");
            }
        }
        return call;
    }

    private String untracked(Path scratch, int bytesUsed) throws IOException {
        Path output = scratch.resolve("untracked");
        repository.runTo(output, "ls-files", "-z", "--others", "--exclude-standard");
        List<String> names = BytePath.fields(read(output, bytesUsed));
        if (names.isEmpty()) {
            return "";
        }
        requireWithinLimit(bytesUsed + (long) names.size() * LEAST_BYTES_A_FILE);
        SnapshotStore store = new SnapshotStore(scratch.resolve("shadow"), scratch.resolve("lock"));
        store.create();
        Map<BytePath, Entry> files = new HashMap<>();
        StringBuilder leftOut = new StringBuilder();
        for (String bytes : names) {
            BytePath name = new BytePath(bytes);
            Stat stat = Stat.of(name.in(root));
            boolean fits = stat != null
                    && stat.size() <= limits.fileBytes()
                    && (stat.kind() == Entry.Kind.FILE || stat.kind() == Entry.Kind.LINK);
            Entry entry =
                    stat != null && fits ? TreeScan.read(name.in(root), stat, store.objects(), Instant.now()) : null;
            if (entry != null && entry.hasContent()) {
                files.put(name, entry);
            } else {
                leftOut.append("Untracked and not shown: ")
                        .append(Excerpts.oneLine(name.text(), 300))
                        .append('\n');
            }
        }
        TreeDiff.of(Snapshot.EMPTY, new Snapshot(files), store, git, limits).writePatch(output);
        return new String(read(output, bytesUsed + leftOut.toString().getBytes(UTF_8).length), UTF_8) + leftOut;
    }

    private byte[] read(Path file, int bytesUsed) throws IOException {
        requireWithinLimit(bytesUsed + Files.size(file));
        return Files.readAllBytes(file);
    }

    private void requireWithinLimit(long bytes) {
        if (bytes > maxBytes) {
            throw new Refusal("The diff is over the limit of " + maxBytes
                    + " bytes. Pick a nearer ref, commit or ignore some files, or name the files in the question.");
        }
    }

    private Refusal unknown(String ref) {
        return new Refusal("\"" + Excerpts.oneLine(ref, 100) + "\" is not a commit in " + root
                + ". Set diff to \"uncommitted\", or to a branch, tag or commit.");
    }
}
