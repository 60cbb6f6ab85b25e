package dev.agentbridge.process;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/**
 * The process table on Windows. Each run gets a Windows job object, which lists the run's processes and ends them if
 * this JVM dies.
 */
final class JobObjectTable implements ProcessTable {
    /** The handle of each run's job object, keyed by the run's tag. */
    private final Map<Long, Long> jobs = new ConcurrentHashMap<>();

    /**
     * Falls back to a {@link HandleTable} if JNA doesn't load. A company's policy may forbid loading its library from
     * the temporary folder.
     */
    static ProcessTable orLastResort() {
        try {
            Win32.releaseJob(Win32.createJob());
            return new JobObjectTable();
        } catch (LinkageError e) {
            LoggerFactory.getLogger(JobObjectTable.class)
                    .warn(
                            "Windows job objects are unavailable, so processes that an agent starts may outlive it: {}",
                            e.toString());
            return new HandleTable();
        }
    }

    @Override
    public boolean endsRunsWithUs() {
        return true;
    }

    @Override
    public void adopt(long tag, ProcessHandle program) {
        long job = Win32.createJob();
        if (!Win32.assign(job, program.pid())) {
            Win32.releaseJob(job);
            return;
        }
        jobs.put(tag, job);
        // Java can't start a program suspended, so the program may already have children outside the job object.
        Instant began = program.info().startInstant().orElse(Instant.MAX);
        program.descendants()
                // Once the program has exited, the JDK also lists the children of any earlier owner of its pid.
                .filter(early ->
                        !early.info().startInstant().orElse(Instant.MIN).isBefore(began))
                .forEach(early -> Win32.assign(job, early.pid()));
    }

    @Override
    public void release(long tag) {
        Long job = jobs.remove(tag);
        if (job != null) {
            Win32.releaseJob(job);
        }
    }

    @Override
    public List<Row> candidates(Root root) {
        Long job = jobs.get(root.tag());
        if (job == null) {
            return new HandleTable().candidates(root);
        }
        return LongStream.of(Win32.members(job))
                // The console host exits with its last program, and a process that we leave running still needs it.
                .filter(pid -> !commandLine(pid).matches("(?is)\\S*\\\\system32\\\\conhost\\.exe\\b.*"))
                .mapToObj(pid -> new Row(pid, Win32.parent(pid), 0, true))
                .toList();
    }

    /** Asks Windows directly, because there the JDK doesn't report another process's arguments. */
    @Override
    public String commandLine(long pid) {
        return Win32.commandLine(pid);
    }

    @Override
    public boolean seesTags() {
        return true;
    }
}
