package dev.agentbridge.workspace.history;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.process.Captured;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.store.WriteRecord.HeadRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The HEAD and the stash of each repository in a workspace, keyed by the repository's top folder. Undo never changes
 * them, so this also words the notes that tell the user when they have moved.
 */
public record Heads(SortedMap<BytePath, HeadRecord> byTop) {

    /**
     * Reads each repository in the snapshot, and leaves out any that git can't read. The repository that contains the
     * workspace is listed under the root's path.
     */
    public static Heads in(Workspace workspace, Snapshot snapshot, Git git) throws IOException {

        Heads heads = new Heads(new TreeMap<>());
        for (BytePath top : snapshot.repositoryTops()) {
            read(workspace.repositoryAt(top), git).ifPresent(head -> heads.byTop.put(top, head));
        }
        return heads;
    }

    public static Heads atStartOf(WriteRecord record) {
        Heads heads = new Heads(new TreeMap<>());
        Optional.ofNullable(record.head()).ifPresent(head -> heads.byTop.put(BytePath.ROOT, head));
        Optional.ofNullable(record.nestedHeads())
                .ifPresent(nested -> nested.forEach((top, head) -> heads.byTop.put(new BytePath(top), head)));
        return heads;
    }

    public Map<String, HeadRecord> nested() {
        Map<String, HeadRecord> nested = new TreeMap<>();
        byTop.forEach((top, head) -> nested.put(top.bytes(), head));
        nested.remove(BytePath.ROOT.bytes());
        return nested;
    }

    /** Describes what happened to the repositories during a job, a sentence each. */
    public List<String> changesTo(Heads later) {
        List<String> notes = new ArrayList<>();
        later.byTop.keySet().stream()
                .filter(top -> !byTop.containsKey(top))
                .forEach(top -> notes.add(
                        "There is a new git repository" + where(top) + ", whose history undo leaves in place."));
        byTop.forEach((top, before) -> {
            HeadRecord after = later.byTop.get(top);
            if (after == null) {
                notes.add("The .git" + where(top)
                        + " was moved, removed or broken. Undo restores files, but not the history.");
            } else if (hasMoved(before, after)) {
                notes.add(move(top, before, after) + " during the job. Undo restores the files and leaves HEAD there.");
            } else if (!before.stash().equals(after.stash())) {
                notes.add("Git's stash" + where(top)
                        + " changed. Undo restores the files and leaves the stash as it is.");
            }
        });
        return notes;
    }

    /**
     * Describes how HEAD and the index will differ from these files, once an undo has restored the files to their state
     * at the job's start.
     */
    public List<String> differencesFrom(Collection<BytePath> restored, Workspace workspace, Git git)
            throws IOException {
        List<String> notes = new ArrayList<>();
        for (Map.Entry<BytePath, HeadRecord> start : byTop.entrySet()) {
            BytePath top = start.getKey();
            Set<BytePath> inside =
                    restored.stream().filter(name -> name.isWithin(top)).collect(Collectors.toSet());
            HeadRecord now = inside.isEmpty()
                    ? null
                    : read(workspace.repositoryAt(top), git).orElse(null);
            if (now == null) {
                continue;
            }
            Git.Runner repository = git.inRepository(workspace.repositoryAt(top), top.in(workspace.root()));
            HeadRecord then = start.getValue();
            if (hasMoved(then, now)) {
                List<BytePath> differing = then.commit().isEmpty()
                        ? among(inside, top, repository.attempt("ls-tree", "-r", "-z", "--name-only", "HEAD"))
                        : among(
                                inside,
                                top,
                                repository.attempt(
                                        "diff-tree",
                                        "-r",
                                        "-z",
                                        "--name-only",
                                        "--relative",
                                        then.commit(),
                                        "HEAD",
                                        "--"));
                notes.add(move(top, then, now) + " since the job began. Undo leaves HEAD and the index alone"
                        + (differing.isEmpty()
                                ? "."
                                : ", so git shows these as uncommitted changes: " + BytePath.list(differing) + "."));
            }
            List<BytePath> staged = among(
                    inside,
                    top,
                    now.commit().isEmpty()
                            ? repository.attempt("ls-files", "-z")
                            : repository.attempt(
                                    "diff-index", "--cached", "-z", "--name-only", "--relative", "HEAD", "--"));
            if (!staged.isEmpty()) {
                notes.add("Undo leaves the index alone, which still has these staged: " + BytePath.list(staged) + ".");
            }
        }
        return notes;
    }

    private static List<BytePath> among(Set<BytePath> names, BytePath top, Captured listing) {
        return BytePath.listedIn(listing).stream()
                .map(top::child)
                .filter(names::contains)
                .toList();
    }

    /**
     * Reads one repository's HEAD and stash, or returns empty if git finds no repository there. The branch is a full
     * ref name, or {@code HEAD} when detached. The commit and the stash may be empty strings.
     */
    public static Optional<HeadRecord> read(Path repository, Git git) throws IOException {
        if (!Repositories.isTop(repository)) {
            return Optional.empty();
        }
        Git.Runner call = git.inRepository(repository, repository);
        // The stash is named by a glob, so that the command doesn't fail when there is no stash.
        Captured parsed =
                call.attempt("rev-parse", "HEAD", "--glob=refs/stas[h]", "--symbolic-full-name", "HEAD", "--");
        List<String> lines =
                parsed.stdoutText().lines().filter(line -> !line.equals("--")).toList();
        if (parsed.succeeded() && lines.size() >= 2) {
            return Optional.of(
                    new HeadRecord(lines.get(lines.size() - 1), lines.get(0), lines.size() > 2 ? lines.get(1) : ""));
        }
        Captured unborn = call.attempt("symbolic-ref", "HEAD");
        return unborn.succeeded()
                ? Optional.of(new HeadRecord(unborn.stdoutText().strip(), "", ""))
                : Optional.empty();
    }

    private static boolean hasMoved(HeadRecord before, HeadRecord after) {
        return !before.branch().equals(after.branch()) || !before.commit().equals(after.commit());
    }

    private static String move(BytePath top, HeadRecord before, HeadRecord after) {
        return "HEAD" + where(top) + " moved from " + place(before) + " to " + place(after);
    }

    private static String place(HeadRecord head) {
        String commit = head.commit().isEmpty()
                ? "no commit"
                : head.commit().substring(0, Math.min(head.commit().length(), 10));
        return head.branch().equals("HEAD")
                ? commit
                : head.branch().replaceFirst("^refs/heads/", "") + " (" + commit + ")";
    }

    /** Returns the words that tell a nested repository from the workspace's own, such as " in lib". */
    public static String where(BytePath top) {
        return top.equals(BytePath.ROOT) ? "" : " in " + BytePath.list(List.of(top));
    }
}
