package dev.agentbridge.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Captured;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commits that an agent has made in one repository of its copy, and where it has moved HEAD. */
final class AgentCommits {
    /** A line of a reflog has the old commit, the new commit, who moved the ref and when, a tab, and the reason. */
    private static final Pattern REFLOG_LINE =
            Pattern.compile("(?dm)^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]*\t?(.*)$");

    private static final String AMEND = "commit (amend)";
    private static final Pattern FAST_FORWARD = Pattern.compile("(merge|pull).*: Fast-forward.*");

    private final Git.Runner git;
    private final Path gitDirectory;
    private final List<Move> headMoves;

    /** Null if HEAD is on a branch without commits. */
    private final @Nullable String head;

    /** What HEAD was when the agent started. Null if the agent made the repository, or if it had no commit. */
    private final @Nullable String start;

    /** The parents of each of the agent's commits. A commit comes after its parents. */
    private final Map<String, List<String>> parents = new LinkedHashMap<>();

    private record Move(String from, String to, String reason) {}

    /**
     * A commit that doesn't land.
     *
     * @param base the parent to compare it with; null if it has none
     * @param foundIn the branch, tag or stash that holds it, for people to read
     */
    record Aside(String id, @Nullable String base, String foundIn) {}

    /** Reads the repository with git's plumbing commands, which no setting of the agent's can make run a program. */
    AgentCommits(Path top, Git programs) throws IOException {
        git = programs.inRepository(top, top);
        gitDirectory = Repositories.gitDirectory(top);
        headMoves = movesIn(gitDirectory.resolve("logs/HEAD"));
        String names = String.join("\n", "HEAD", Relocation.UNFINISHED, CopyRepository.USERS_HEAD, "");
        List<String> ids = lines(git.feed(names.getBytes(ISO_8859_1), "cat-file", "--batch-check=%(objectname)"));
        head = firstFound(ids.stream().limit(1));
        start = firstFound(ids.stream().skip(1));

        List<String> list = new ArrayList<>(List.of(
                "rev-list",
                "--ignore-missing",
                "--parents",
                "--topo-order",
                "--reverse",
                "--all",
                "--reflog",
                "--not",
                "--glob=refs/agent-bridge/*"));
        // What the agent has cloned or fetched is not its work, but what it has pushed is.
        if (!hasPushed(gitDirectory.resolve("logs/refs/remotes"))) {
            list.add("--remotes");
        }
        headMoves.stream().filter(move -> move.reason().startsWith("clone:")).forEach(move -> list.add(move.to()));
        list.add("--");
        for (String line : lines(git.run(list.toArray(String[]::new)))) {
            List<String> commit = List.of(line.split(" ", -1));
            parents.put(commit.get(0), commit.subList(1, commit.size()));
        }
    }

    /** True if the repository was made from one of the user's, and not by the agent. */
    boolean isUsers() {
        return start != null;
    }

    /** True if HEAD is where it started, or has come from there by commits, amends and merges. */
    boolean followsStart() {
        if (start == null) {
            return true;
        }
        // An amend takes the starting commit out of the history, but keeps its content.
        Set<String> successors = new HashSet<>(Set.of(start));
        for (Move move : headMoves) {
            if (successors.contains(move.from())
                    && (move.reason().startsWith(AMEND)
                            || FAST_FORWARD.matcher(move.reason()).matches())) {
                successors.add(move.to());
            }
        }
        return mainLine().stream().anyMatch(successors::contains);
    }

    /** The files that differ between the starting commit and the commit on which the agent has built instead. */
    List<BytePath> filesChangedByMovingHead() throws IOException {
        if (start == null) {
            return List.of();
        }
        Optional<String> base =
                mainLine().stream().filter(id -> !parents.containsKey(id)).findFirst();
        return BytePath.listedIn(
                base.isPresent()
                        ? git.run("diff-tree", "-r", "-z", "--name-only", start, base.get(), "--")
                        : git.run("ls-tree", "-r", "-z", "--name-only", start));
    }

    /** True if HEAD's history now has commits that the agent didn't make and that it lacked at the start. */
    boolean hasMergedOthersCommits() throws IOException {
        if (start == null || head == null) {
            return false;
        }
        List<String> others = Stream.concat(Stream.of(head), inHead().stream().flatMap(id -> parentsOf(id).stream()))
                .filter(id -> !parents.containsKey(id) && !id.equals(start))
                .toList();
        byte[] range = ("^" + start + "\n" + String.join("\n", others) + "\n").getBytes(ISO_8859_1);
        return !others.isEmpty() && git.feed(range, "rev-list", "-1", "--stdin").stdout().length > 0;
    }

    /** The agent's commits in HEAD's history. */
    Set<String> inHead() {
        Set<String> reached = new HashSet<>();
        for (String id : newestFirst()) {
            if (id.equals(head) || reached.contains(id)) {
                reached.add(id);
                reached.addAll(parentsOf(id));
            }
        }
        reached.retainAll(parents.keySet());
        return reached;
    }

    /**
     * Lists the agent's other commits, oldest first. It leaves out one that was only a draft of its amended version.
     */
    List<Aside> allBut(Set<String> landing) throws IOException {
        if (landing.containsAll(parents.keySet())) {
            return List.of();
        }
        Map<String, String> holders = new HashMap<>();
        for (String line : lines(git.run(
                "for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "refs/heads", "refs/tags"))) {
            List<String> fields = List.of(line.strip().split(" ", -1));
            holders.putIfAbsent(fields.get(fields.size() - 1), fields.get(0));
        }
        Set<String> stashes = new HashSet<>();
        movesIn(gitDirectory.resolve("logs/refs/stash")).forEach(move -> stashes.add(move.to()));
        stashes.forEach(id -> holders.putIfAbsent(id, "the stash"));
        Set<String> drafts = new HashSet<>();
        headMoves.stream().filter(move -> move.reason().startsWith(AMEND)).forEach(move -> drafts.add(move.from()));

        Deque<Aside> aside = new ArrayDeque<>();
        for (String id : newestFirst()) {
            if (!landing.contains(id) && (holders.containsKey(id) || id.equals(head) || !drafts.contains(id))) {
                String holder = holders.getOrDefault(id, "no branch");
                List<String> before = parentsOf(id);
                before.forEach(parent -> holders.putIfAbsent(parent, holder));
                // A stash's second parent holds what was staged, and gets a patch of its own that comes first.
                int base = stashes.contains(id) ? 1 : 0;
                aside.addFirst(new Aside(id, base < before.size() ? before.get(base) : null, holder));
            }
        }
        return List.copyOf(aside);
    }

    /** HEAD and its first parents, down to the first commit that is not the agent's. */
    private List<String> mainLine() {
        List<String> line = new ArrayList<>();
        String id = head;
        while (id != null) {
            line.add(id);
            id = parentsOf(id).isEmpty() ? null : parentsOf(id).get(0);
        }
        return line;
    }

    private List<String> parentsOf(String id) {
        return parents.getOrDefault(id, List.of());
    }

    private List<String> newestFirst() {
        List<String> ids = new ArrayList<>(parents.keySet());
        Collections.reverse(ids);
        return ids;
    }

    private static boolean hasPushed(Path logs) throws IOException {
        for (Path log :
                Files.isDirectory(logs, LinkOption.NOFOLLOW_LINKS) ? PrivateFiles.list(logs) : List.<Path>of()) {
            if (hasPushed(log)) {
                return true;
            }
        }
        return movesIn(logs).stream().anyMatch(move -> move.reason().equals("update by push"));
    }

    private static List<Move> movesIn(Path reflog) throws IOException {
        return REFLOG_LINE
                .matcher(Files.isRegularFile(reflog) ? Files.readString(reflog, ISO_8859_1) : "")
                .results()
                .map(line -> new Move(line.group(1), line.group(2), line.group(3)))
                .toList();
    }

    private static @Nullable String firstFound(Stream<String> answers) {
        return answers.filter(answer -> !answer.endsWith(" missing"))
                .findFirst()
                .orElse(null);
    }

    private static List<String> lines(Captured output) {
        return new String(output.stdout(), ISO_8859_1).lines().toList();
    }
}
