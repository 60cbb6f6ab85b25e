package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Marks a process as part of a job by creating an empty file, on systems where a {@link LimitMark} doesn't work. The
 * file's name holds the pid and the start time, so a file that a crash left behind never matches another process.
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

    /**
     * The path depends on neither HOME nor TMPDIR, because a server that was started with no variables must find the
     * same file.
     */
    private static Path file(long pid, long started) {
        String directory = OperatingSystem.WINDOWS ? System.getProperty("java.io.tmpdir") : "/tmp";
        return Path.of(directory, "agent-bridge-job-" + pid + "-" + started);
    }
}
