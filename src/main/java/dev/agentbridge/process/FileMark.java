package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Marks a process as a job with an empty file, where there is no {@link LimitMark}. The name holds the pid and the
 * start time, so a file that a crash left behind never matches another process.
 */
final class FileMark {
    private FileMark() {}

    static void set(Root root) throws IOException {
        Files.createFile(file(root.pid(), root.started()));
    }

    static void clear(Root root) {
        file(root.pid(), root.started()).toFile().delete();
    }

    static boolean isSet(long pid, long started) {
        return Files.exists(file(pid, started));
    }

    /** A bridge that was started with no variables must look in the same place, so neither HOME nor TMPDIR counts. */
    private static Path file(long pid, long started) {
        String directory = OperatingSystem.WINDOWS ? System.getProperty("java.io.tmpdir") : "/tmp";
        return Path.of(directory, "agent-bridge-job-" + pid + "-" + started);
    }
}
