package dev.agentbridge.workspace;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an isolated job changed in its copy. The two sides share one file, so that a kill can't leave one job's start
 * beside a later end.
 */
record HeldResult(Delta delta) {
    static final HeldResult NONE = new HeldResult(Delta.between(Snapshot.EMPTY, Snapshot.EMPTY));

    static HeldResult read(RunFiles run) throws IOException {
        Snapshot both = Snapshot.read(run.result());
        return new HeldResult(Delta.between(side(both, "-"), side(both, "+")));
    }

    /** Its objects must be in the run's store already. */
    void write(RunFiles run) throws IOException {
        Map<BytePath, Entry> both = new HashMap<>();
        delta.before().entries().forEach((name, entry) -> both.put(new BytePath("-" + name.bytes()), entry));
        delta.after().entries().forEach((name, entry) -> both.put(new BytePath("+" + name.bytes()), entry));
        new Snapshot(both).write(run.result());
        asChanges().write(run);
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
