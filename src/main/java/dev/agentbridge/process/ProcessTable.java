package dev.agentbridge.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The system's list of live processes. The default methods use only what the JDK can tell on any system. */
interface ProcessTable {
    long UNKNOWN = -1;

    /**
     * One process.
     *
     * @param group its POSIX session or process group, or 0 on a system that has neither
     * @param tagged true if it carries the tag of the run that was asked about
     */
    record Row(long pid, long parent, long group, boolean tagged) {}

    static ProcessTable detect() {
        if (Files.exists(Path.of("/proc/self/stat")) && !Platform.IMITATES_MAC) {
            return new ProcTable();
        }
        return Files.isExecutable(Path.of(PsTable.PS)) ? new PsTable() : new HandleTable();
    }

    /** Reads settings of the form {@code NAME=value}. */
    static Map<String, String> variables(List<String> settings) {
        Map<String, String> variables = new HashMap<>();
        for (String setting : settings) {
            int sign = setting.indexOf('=');
            if (sign > 0) {
                variables.put(setting.substring(0, sign), setting.substring(sign + 1));
            }
        }
        return variables;
    }

    /** Lists every process that could belong to this run, and possibly others. Zombies are left out. */
    List<Row> candidates(Root root);

    /**
     * Returns the process's start time in this table's own unit, which tells it from any other process that has had its
     * pid. Returns {@link #UNKNOWN} if the process is gone.
     */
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

    /** Returns how each of these processes was started, without those of which the system doesn't tell. */
    default Map<Long, SeenProcess.Start> startsOf(List<Long> pids) {
        return Map.of();
    }

    /**
     * True if this table can see every process's tag, so that a process can still be found after its parent has gone.
     */
    default boolean seesTags() {
        return false;
    }

    /**
     * True if the system itself ends the {@link #adopt}ed programs when this JVM dies, so that no watchdog is needed.
     */
    default boolean endsRunsWithUs() {
        return false;
    }

    /**
     * Tells the table that a run has started, and {@link #release} that it has ended. Most tables don't need to know.
     */
    default void adopt(long tag, ProcessHandle program) {}

    default void release(long tag) {}

    /** Returns how many processes and threads the system has started since it booted. */
    default long forks() {
        return UNKNOWN;
    }
}
