package dev.agentbridge.workspace.history;

import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What an isolated job changed in its copy. The state before and the state after are stored in one file, so that a kill
 * can't leave one of them updated and the other not.
 */
public record ResultChanges(Delta delta) {
    public static final ResultChanges NONE = new ResultChanges(Delta.between(Snapshot.EMPTY, Snapshot.EMPTY));

    /** Returns no changes if the folder lacks that part. */
    public static ResultChanges read(WriteFolder folder, WriteFolder.Part part) throws IOException {
        Snapshot both = folder.readIfPresent(part);
        return new ResultChanges(Delta.between(side(both, "-"), side(both, "+")));
    }

    /** Stores both sides as one snapshot, in which each path starts with "-" for before or "+" for after. */
    public void write(LockedFolder folder, WriteFolder.Part part) throws IOException {
        Map<BytePath, Entry> both = new HashMap<>();
        delta.before().entries().forEach((name, entry) -> both.put(new BytePath("-" + name.bytes()), entry));
        delta.after().entries().forEach((name, entry) -> both.put(new BytePath("+" + name.bytes()), entry));
        folder.write(part, new Snapshot(both));
    }

    /** Keeps only the changes to the chosen paths. */
    public ResultChanges only(Predicate<BytePath> chosen) {
        Delta part = delta.only(chosen);
        return new ResultChanges(
                Delta.between(delta.before().only(part.reach()), delta.after().only(part.reach())));
    }

    /** Keeps only the changes to those of these paths that are files, without the folders above them. */
    public ResultChanges filesAmong(Set<BytePath> paths) {
        List<BytePath> files = delta.files().stream().filter(paths::contains).toList();
        return new ResultChanges(
                Delta.between(delta.before().only(files), delta.after().only(files)));
    }

    /** Adds an earlier result's changes, for the paths that this result doesn't change. */
    public ResultChanges over(ResultChanges earlier) {
        return over(earlier, delta.changed());
    }

    /** Adds an earlier result's changes, except those to these paths, for which this result counts even if it has none. */
    public ResultChanges over(ResultChanges earlier, Set<BytePath> own) {
        Delta rest = earlier.delta.only(name -> !own.contains(name));
        return new ResultChanges(Delta.between(
                both(delta.before(), rest.before().without(own), rest),
                both(delta.after(), rest.after().without(own), rest)));
    }

    private static Snapshot both(Snapshot own, Snapshot earlier, Delta rest) {
        return own.without(rest.changed()).over(earlier.only(rest.reach()));
    }

    /** Returns the changes that are still needed to reach this result once {@code done} has been made. If this result no
     * longer has one of the changes in {@code done}, they take that one back. */
    public ResultChanges after(ResultChanges done) {
        Set<BytePath> made = done.delta.changed();
        List<BytePath> withdrawn =
                made.stream().filter(name -> !delta.changed().contains(name)).toList();
        return new ResultChanges(Delta.between(
                done.delta.after().only(made).over(delta.before().without(made)),
                done.delta.before().only(withdrawn).over(delta.after().without(withdrawn))));
    }

    public StoredChanges asChanges() {
        return new StoredChanges(delta, Set.of(), Set.of());
    }

    /** Two digests are equal when the results leave the same files. */
    public String digest() {
        return asChanges().digest();
    }

    /** Returns the changes with before and after swapped. */
    public Delta reversed() {
        return Delta.between(delta.after(), delta.before());
    }

    private static Snapshot side(Snapshot both, String mark) {
        return new Snapshot(both.entries().entrySet().stream()
                .filter(named -> named.getKey().bytes().startsWith(mark))
                .collect(Collectors.toMap(
                        named -> new BytePath(named.getKey().bytes().substring(1)), Map.Entry::getValue)));
    }
}
