package dev.agentbridge.process;

import dev.agentbridge.process.ProcessTable.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Finds and ends the processes of one run, which are called its members. They are the run's program, the processes in
 * the group that we made for it, the processes that carry its tag, and all their descendants. Each is signalled by its
 * own pid. This class is not thread-safe.
 */
final class ProcessTree {
    static final Duration SHORT_GRACE = Duration.ofMillis(250);

    private static final Duration SETTLING = Duration.ofMillis(100);
    private static final Duration KILLING = Duration.ofSeconds(1);
    private static final Duration POLL = Duration.ofMillis(10);
    private static final int MAX_LOOKS = 3;
    private static final int MAX_NAMED = 100;

    private final ProcessTable table;
    private final Root root;

    /**
     * The start time of each member seen so far, by pid. With it, we still recognise a member that has lost its parent,
     * and never mistake a new process with a reused pid for a member.
     */
    private final Map<Long, Long> known = new HashMap<>();

    /** The parent of each process in the latest listing. */
    private final Map<Long, Long> parents = new HashMap<>();

    private final List<SeenProcess> ended = new ArrayList<>();
    private Predicate<String> spared = commandLine -> false;
    private boolean groupIsOurs = true;

    /** The nanoseconds spent on asking how processes were started, which must not come out of their grace period. */
    private long describing;

    ProcessTree(ProcessTable table, Root root) {
        this.table = table;
        this.root = root;
        known.put(root.pid(), root.started());
    }

    /** Records the current members, on a system where they could not be found once their parent has gone. */
    void remember() {
        if (!table.seesTags()) {
            members();
        }
    }

    /** Like {@link #end}, but spares the processes whose command line matches, and their descendants. */
    Set<Long> endExcept(Predicate<String> commandLines, Supplier<Duration> grace) {
        spared = commandLines;
        // Wait a moment first, because a child that was only just forked still has its parent's command line.
        return repeat(() -> SETTLING, members -> {}).isEmpty() ? Set.of() : end(grace);
    }

    /**
     * Sends TERM, and then KILL after the grace period, which may be shortened during the wait. Returns the pids that
     * survived both.
     */
    Set<Long> end(Supplier<Duration> grace) {
        Set<Long> asked = new HashSet<>();
        Set<Long> left = repeat(grace, members -> {
            // What appears only after the first signal is part of the shutting down, and nobody would start it again. A
            // server that is about to be killed has no time to ask how anything was started.
            boolean describe = asked.isEmpty() && grace.get().compareTo(SHORT_GRACE) > 0;
            List<Long> fresh =
                    members.stream().filter(pid -> !asked.contains(pid)).toList();
            asked.addAll(fresh);
            note(fresh, describe);
            fresh.forEach(pid -> handle(pid).ifPresent(ProcessHandle::destroy));
        });
        // The program itself is killed even if the table failed to list it.
        handle(root.pid()).ifPresent(ProcessHandle::destroyForcibly);
        return left.isEmpty()
                ? left
                : repeat(
                        () -> KILLING,
                        members -> members.forEach(pid -> handle(pid).ifPresent(ProcessHandle::destroyForcibly)));
    }

    /** Returns the processes that were ended, other than the program itself. */
    List<SeenProcess> ended() {
        return List.copyOf(ended);
    }

    private void note(List<Long> pids, boolean describe) {
        List<Long> named = pids.stream()
                .filter(pid -> pid != root.pid())
                .limit(MAX_NAMED - ended.size())
                .toList();
        long began = System.nanoTime();
        Map<Long, SeenProcess.Start> starts = describe ? table.startsOf(named) : Map.of();
        describing += System.nanoTime() - began;
        for (long pid : named) {
            String commandLine = table.commandLine(pid);
            long parent = parents.getOrDefault(pid, 0L);
            if (!commandLine.isEmpty()) {
                ended.add(new SeenProcess(pid, parent, parent == root.pid(), commandLine, starts.get(pid)));
            }
        }
    }

    /**
     * Applies the action to the members, repeatedly, until none is left or the time is up. Returns the members that
     * are left.
     */
    private Set<Long> repeat(Supplier<Duration> limit, Consumer<Set<Long>> action) {
        long began = System.nanoTime() - describing;
        Set<Long> members = members();
        while (!members.isEmpty()) {
            action.accept(members);
            LockSupport.parkNanos(POLL.toNanos());
            members = members();
            if (System.nanoTime() - describing - began >= limit.get().toNanos()) {
                break;
            }
        }
        return members;
    }

    /**
     * Lists the processes again if no member was found and a listed process has exited meanwhile. Such a process can no
     * longer be recognised as a member, and its last child appears only in the next listing.
     */
    private Set<Long> members() {
        for (int look = 1; ; look++) {
            List<Row> rows = table.candidates(root);
            Set<Long> members = membersAmong(rows);
            if (!members.isEmpty()
                    || look == MAX_LOOKS
                    || rows.stream().allMatch(row -> table.startOf(row.pid()) != ProcessTable.UNKNOWN)) {
                return members;
            }
        }
    }

    private Set<Long> membersAmong(List<Row> rows) {
        // The system gives a group's id to a new process only after the group has died out.
        groupIsOurs &= rows.stream().noneMatch(row -> row.pid() == root.group() && isStranger(row.pid()));
        Set<Long> members = withDescendants(rows, row -> showsMembership(row) && couldBeMember(row.pid()));
        parents.clear();
        rows.forEach(row -> parents.put(row.pid(), row.parent()));
        for (long pid : members) {
            known.put(pid, table.startOf(pid));
        }
        members.removeAll(withDescendants(
                rows,
                row -> members.contains(row.pid())
                        && row.pid() != root.pid()
                        && spared.test(table.commandLine(row.pid()))));
        return members;
    }

    private boolean showsMembership(Row row) {
        return isKnown(row.pid()) || (groupIsOurs && root.madeGroup(row.group())) || row.tagged();
    }

    /**
     * Whatever its group or tag says, a process is not a member if it is this JVM or is older than the run's program.
     */
    private boolean couldBeMember(long pid) {
        return pid != ProcessHandle.current().pid() && table.startOf(pid) >= root.started();
    }

    /**
     * True if a live process that we don't know has this pid. One that has exited since it was listed doesn't count,
     * because it may well have been a member.
     */
    private boolean isStranger(long pid) {
        long started = table.startOf(pid);
        return started != ProcessTable.UNKNOWN && started != known.getOrDefault(pid, ProcessTable.UNKNOWN);
    }

    private boolean isKnown(long pid) {
        long started = known.getOrDefault(pid, ProcessTable.UNKNOWN);
        return started != ProcessTable.UNKNOWN && started == table.startOf(pid);
    }

    /** The JDK checks a handle's start time again as it sends a signal. */
    private Optional<ProcessHandle> handle(long pid) {
        return ProcessHandle.of(pid).filter(process -> isKnown(pid));
    }

    /** Parents come first in the result, so that no parent sees its child die and starts another. */
    private static Set<Long> withDescendants(List<Row> rows, Predicate<Row> chosen) {
        Set<Long> pids = new LinkedHashSet<>();
        rows.stream().filter(chosen).forEach(row -> pids.add(row.pid()));
        boolean grew = !pids.isEmpty();
        while (grew) {
            grew = false;
            for (Row row : rows) {
                grew |= pids.contains(row.parent()) && pids.add(row.pid());
            }
        }
        return pids;
    }
}
