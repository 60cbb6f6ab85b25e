package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.git.Revisions;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import dev.agentbridge.workspace.tree.Stat;
import dev.agentbridge.workspace.tree.TreeScan;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a patch of what the user has not committed, or has changed since a ref. It never writes to their repository.
 */
final class PendingChanges {
    /**
     * Every file's header in a patch is longer than this, so a count of files gives a lower bound for the patch's size.
     */
    private static final int MIN_BYTES_PER_FILE = 40;

    private static final Pattern LACKS_OBJECT =
            Pattern.compile("promisor|lazy fetching|unable to read|bad object|not allowed");

    private final Git git;
    private final SnapshotLimits limits;
    private final Path root;
    private final Git.Runner repository;

    /** The path from the workspace's root to this repository. It is empty unless the repository is a submodule. */
    private final BytePath prefix;

    private final Path scratch;
    private final int maxBytes;

    /** The lines that name a file in place of its diff. A repository shares this list and {@link #tooLarge} with its submodules. */
    private final List<String> mentions;

    private final List<String> tooLarge;
    private Git.@Nullable Runner unfiltered;

    PendingChanges(Git git, SnapshotLimits limits, Workspace workspace, Path scratch, int maxBytes) throws IOException {
        if (workspace.repository() == null) {
            throw new Refusal(
                    workspace.root() + " is not in a git repository, so it has no diff. " + Advice.USE_REPOSITORY);
        }
        this.git = git;
        this.limits = limits;
        this.root = workspace.root();
        this.repository = git.inRepository(workspace.repository(), root);
        this.prefix = BytePath.ROOT;
        this.scratch = scratch;
        this.maxBytes = maxBytes;
        this.mentions = new ArrayList<>();
        this.tooLarge = new ArrayList<>();
    }

    private PendingChanges(PendingChanges outer, BytePath submodule) throws IOException {
        this.git = outer.git;
        this.limits = outer.limits;
        this.root = submodule.in(outer.root);
        this.repository = git.inRepository(root, root);
        this.prefix = outer.prefix.child(submodule);
        this.scratch = outer.scratch;
        this.maxBytes = outer.maxBytes;
        this.mentions = outer.mentions;
        this.tooLarge = outer.tooLarge;
    }

    PendingDiff since(String ref) throws IOException {
        Path whole = scratch.resolve("whole");
        try (OutputStream patch = Files.newOutputStream(whole)) {
            Optional<List<String>> stored = revisions().storedRange(ref);
            if (stored.isEmpty()) {
                write(revisions().base(ref), patch);
            } else {
                writeTracked(stored.get(), filtered(changed(stored.get())), patch);
            }
        } catch (IOException e) {
            // Fetching would use the user's credentials and change their repository.
            if (Repositories.top(root).filter(Repositories::isPartialClone).isPresent()
                    && LACKS_OBJECT.matcher(String.valueOf(e.getMessage())).find()) {
                throw new Refusal(root + " is a partial clone, and lacks older versions of files that this diff needs."
                        + " agent-bridge never fetches. Run `" + Revisions.commandThatFetches(ref)
                        + "` there, and ask again.");
            }
            throw e;
        }
        String named = String.join("", mentions);
        LargeSections.Fitted fitted = LargeSections.fit(whole, maxBytes - named.getBytes(UTF_8).length)
                .orElseThrow(this::overLimit);
        tooLarge.addAll(fitted.leftOut());
        String large = tooLarge.stream()
                .map(name -> inPlaceOfDiff("Changed, and too large to show: ", name))
                .collect(Collectors.joining());
        String others = fitted.text() + named;
        return new PendingDiff(
                new Gathered.Diff(root, others + large), List.copyOf(tooLarge), new Gathered.Diff(root, others));
    }

    /**
     * Appends the difference between {@code base} and the files on disk. Files with a git filter are only named,
     * because the filter may encrypt them, and the file on disk then holds the very text that the repository keeps
     * secret.
     */
    private void write(String base, OutputStream patch) throws IOException {
        List<BytePath> untracked = untracked();
        if ((long) untracked.size() * MIN_BYTES_PER_FILE > maxBytes) {
            throw overLimit();
        }
        Set<BytePath> filtered = filtered(Stream.concat(changed(onDisk(base)).stream(), untracked.stream())
                .toList());
        writeTracked(onDisk(base), filtered, patch);
        writeUntracked(
                untracked.stream().filter(name -> !filtered.contains(name)).toList(), patch);

        for (Map.Entry<PendingChanges, String> submodule : submodules(base).entrySet()) {
            submodule.getKey().write(submodule.getValue(), patch);
        }
    }

    private void writeTracked(List<String> comparison, Set<BytePath> filtered, OutputStream patch) throws IOException {
        String folder = prefix.equals(BytePath.ROOT) ? "" : prefix.text() + "/";
        List<String> diff = new ArrayList<>(comparison);
        diff.addAll(List.of(
                "--patch",
                "--find-renames",
                "--relative",
                "--no-ext-diff",
                "--no-textconv",
                "--ignore-submodules=dirty",
                "--src-prefix=a/" + folder,
                "--dst-prefix=b/" + folder,
                "--"));
        diff.addAll(filtered.isEmpty() ? List.of() : List.of(":(attr:!filter)", ":(attr:-filter)"));
        Path output = scratch.resolve("patch");
        withoutFilters().runTo(output, diff.toArray(String[]::new));
        Files.copy(output, patch);
        filtered.forEach(name -> mention("May have changed, and not shown because git filters it: ", name));
    }

    /**
     * Lists the changed files. That includes files which were only touched, since it would take their filter to tell
     * whether the content differs.
     */
    private List<BytePath> changed(List<String> comparison) throws IOException {
        List<String> diff = new ArrayList<>(comparison);
        diff.addAll(List.of("-z", "--name-only", "--relative", "--ignore-submodules=dirty", "--"));
        return BytePath.listedIn(withoutFilters().run(diff.toArray(String[]::new)));
    }

    private static List<String> onDisk(String base) {
        return List.of("diff-index", base);
    }

    private List<BytePath> untracked() throws IOException {
        return BytePath.listedIn(repository.run("ls-files", "-z", "--others", "--exclude-standard"));
    }

    private Set<BytePath> filtered(List<BytePath> names) throws IOException {
        byte[] input = BytePath.joinFields(names.stream().map(BytePath::bytes));
        List<BytePath> triples = BytePath.listedIn(repository.feed(input, "check-attr", "-z", "--stdin", "filter"));
        Set<BytePath> filtered = new TreeSet<>();
        for (int i = 0; i < triples.size(); i += 3) {
            if (i + 2 >= triples.size()
                    || !Set.of("unspecified", "unset")
                            .contains(triples.get(i + 2).bytes())) {
                filtered.add(triples.get(i));
            }
        }
        return filtered;
    }

    /**
     * Returns each checked-out submodule with the commit to compare it with. That is the commit which it had in
     * {@code base} if it still has that commit, and otherwise its own HEAD.
     */
    private Map<PendingChanges, String> submodules(String base) throws IOException {
        Map<PendingChanges, String> submodules = new LinkedHashMap<>();
        Path index = scratch.resolve("index");
        repository.runTo(index, "ls-files", "-z", "--stage");
        for (String row : BytePath.fields(Files.readAllBytes(index))) {
            BytePath name = new BytePath(row.substring(row.indexOf('\t') + 1));
            if (row.startsWith("160000 ")
                    && Repositories.isTop(name.in(root))
                    && !Files.isSymbolicLink(name.in(root))) {
                PendingChanges submodule = new PendingChanges(this, name);
                String then = repository
                        .attempt("rev-parse", "--verify", "--quiet", base + ":./" + name.text())
                        .stdoutText()
                        .strip();
                boolean has = !then.isEmpty()
                        && submodule
                                .repository
                                .attempt("cat-file", "-e", then + "^{commit}")
                                .succeeded();
                submodules.put(submodule, has ? then : submodule.revisions().base(Revisions.UNCOMMITTED));
            }
        }
        return submodules;
    }

    /** Git has no option that turns all filters off, so this sets each configured filter to an empty command. */
    private Git.Runner withoutFilters() throws IOException {
        if (unfiltered != null) {
            return unfiltered;
        }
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
        unfiltered = call;
        return call;
    }

    private Revisions revisions() {
        return new Revisions(repository, root);
    }

    private void writeUntracked(List<BytePath> names, OutputStream patch) throws IOException {
        new SnapshotStore(scratch.resolve("shadow"), scratch.resolve("lock"))
                .change(store -> writeUntracked(names, store, patch));
    }

    private void writeUntracked(List<BytePath> names, LockedStore store, OutputStream patch) throws IOException {
        store.create();
        Map<BytePath, Entry> files = new HashMap<>();
        for (BytePath name : names) {
            Stat stat = Stat.of(name.in(root));
            boolean fits = stat != null
                    && stat.size() <= limits.fileBytes()
                    && (stat.kind() == Entry.Kind.FILE || stat.kind() == Entry.Kind.LINK);
            Entry entry =
                    stat != null && fits ? TreeScan.read(name.in(root), stat, store.objects(), Instant.now()) : null;
            if (entry != null && entry.hasContent()) {
                files.put(prefix.child(name), entry);
            } else if (stat != null && stat.kind() == Entry.Kind.FILE && !fits) {
                tooLarge.add(prefix.child(name).text());
            } else {
                mention("Untracked and not shown: ", name);
            }
        }
        Path output = scratch.resolve("untracked");
        TreeDiff.of(Delta.between(Snapshot.EMPTY, new Snapshot(files)), store, git, limits, Git.TIMEOUT)
                .writePatch(output, false);
        Files.copy(output, patch);
    }

    private void mention(String words, BytePath name) {
        mentions.add(inPlaceOfDiff(words, prefix.child(name).text()));
    }

    /** Returns a section of a patch that only names the file, so that it is withheld wherever the file's diff would be. */
    private static String inPlaceOfDiff(String words, String name) {
        String shown = name.replaceAll("\\p{Cntrl}", "?");
        return "diff --git a/" + shown + " b/" + shown + "\n\\ " + words + shown + "\n";
    }

    private Refusal overLimit() {
        return new Refusal("The diff is over the limit of " + maxBytes
                + " bytes. Compare with a more recent ref, commit or ignore some files, or "
                + Advice.NAME_FILES_WITHOUT_DIFF + ".");
    }
}
