package dev.agentbridge.process;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/** The process table on Windows. Each run has a job object, which lists its processes and ends them if we die. */
final class JobObjectTable implements ProcessTable {
    /** By the run's tag. */
    private final Map<Long, Long> jobs = new ConcurrentHashMap<>();

    /** A company's policy may forbid loading JNA's library from the temporary folder. */
    static ProcessTable orLastResort() {
        try {
            Win32.releaseJob(Win32.createJob());
            return new JobObjectTable();
        } catch (LinkageError e) {
            LoggerFactory.getLogger(JobObjectTable.class)
                    .warn("Without job objects, what an agent leaves running may outlive it: {}", e.toString());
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
        // Java can't start a program suspended, so it has had a moment to start others.
        Instant began = program.info().startInstant().orElse(Instant.MAX);
        program.descendants()
                // Once it has exited, the JDK also lists the children of whatever had its pid before.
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
                // A console ends with its last program, and one that we spare still needs it.
                .filter(pid -> !commandLine(pid).matches("(?is)\\S*\\\\system32\\\\conhost\\.exe\\b.*"))
                .mapToObj(pid -> new Row(pid, Win32.parent(pid), 0, true))
                .toList();
    }

    /** The JDK tells no other process's arguments here. */
    @Override
    public String commandLine(long pid) {
        return Win32.commandLine(pid);
    }

    @Override
    public boolean seesTags() {
        return true;
    }
}
