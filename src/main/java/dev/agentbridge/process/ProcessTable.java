package dev.agentbridge.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** The system's list of live processes. The defaults are what the JDK can tell on any system. */
interface ProcessTable {
    long UNKNOWN = -1;

    /**
     * One process.
     *
     * @param group the session or process group, or 0 where there is no such thing
     * @param tagged whether it carries the tag of the run that was asked about
     */
    record Row(long pid, long parent, long group, boolean tagged) {}

    static ProcessTable detect() {
        if (Files.exists(Path.of("/proc/self/stat")) && !Platform.IMITATES_MAC) {
            return new ProcTable();
        }
        return Files.isExecutable(Path.of(PsTable.PS)) ? new PsTable() : new HandleTable();
    }

    /** At least every process that could belong to this run. Zombies are left out. */
    List<Row> candidates(Root root);

    /** A number that tells a process from any other that has had its pid, or {@link #UNKNOWN} when it is gone. */
    default long startOf(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().startInstant())
                .map(Instant::toEpochMilli)
                .orElse(UNKNOWN);
    }

    default String commandLine(long pid) {
        return ProcessHandle.of(pid)
                .map(ProcessHandle::info)
                .flatMap(info -> info.commandLine().or(info::command))
                .orElse("");
    }

    /** Whether every tag shows, so that a process can still be found after its parent has gone. */
    default boolean seesTags() {
        return false;
    }

    /** Whether the system itself ends what was {@link #adopt}ed when this JVM dies, so that no watchdog is needed. */
    default boolean endsRunsWithUs() {
        return false;
    }

    /** For a table that must be told of each run's start, and of its end. */
    default void adopt(long tag, ProcessHandle program) {}

    default void release(long tag) {}

    /** How many processes and threads the system has ever started. */
    default long forks() {
        return UNKNOWN;
    }
}
