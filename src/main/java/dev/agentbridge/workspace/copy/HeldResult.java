package dev.agentbridge.workspace.copy;

import dev.agentbridge.workspace.history.StoredChanges;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an isolated job changed in its copy. The two sides share one file, so that a kill can't leave one job's start
 * beside a later end.
 */
public record HeldResult(Delta delta) {
    public static final HeldResult NONE = new HeldResult(Delta.between(Snapshot.EMPTY, Snapshot.EMPTY));

    public static HeldResult read(WriteFolder folder) throws IOException {
        return of(Snapshot.read(folder.result()));
    }

    static HeldResult of(Snapshot both) {
        return new HeldResult(Delta.between(side(both, "-"), side(both, "+")));
    }

    /** Its objects must be in the run's store already. */
    void write(WriteFolder folder) throws IOException {
        write(folder.result());
        asChanges().write(folder);
    }

    void write(Path file) throws IOException {
        Map<BytePath, Entry> both = new HashMap<>();
        delta.before().entries().forEach((name, entry) -> both.put(new BytePath("-" + name.bytes()), entry));
        delta.after().entries().forEach((name, entry) -> both.put(new BytePath("+" + name.bytes()), entry));
        new Snapshot(both).write(file);
    }

    /** With an earlier result's changes to the paths that this one leaves alone. */
    HeldResult over(HeldResult earlier) {
        Delta rest = earlier.delta.only(name -> !delta.changed().contains(name));
        return new HeldResult(
                Delta.between(both(delta.before(), rest.before(), rest), both(delta.after(), rest.after(), rest)));
    }

    private static Snapshot both(Snapshot own, Snapshot earlier, Delta rest) {
        return own.without(rest.changed()).over(earlier.only(rest.reach()));
    }

    StoredChanges asChanges() {
        return new StoredChanges(delta, Set.of(), Set.of());
    }

    /** To land it is to undo this. */
    Delta reversed() {
        return Delta.between(delta.after(), delta.before());
    }

    private static Snapshot side(Snapshot both, String mark) {
        return new Snapshot(both.entries().entrySet().stream()
                .filter(named -> named.getKey().bytes().startsWith(mark))
                .collect(Collectors.toMap(
                        named -> new BytePath(named.getKey().bytes().substring(1)), Map.Entry::getValue)));
    }
}
