package dev.agentbridge.soak;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Installs the misbehaving agent, and knows the processes that it started by their own notes alone. */
final class StandIns implements AutoCloseable {
    private static final int STATE = 0;
    private static final int START_TIME = 19;

    private final Path notes;

    StandIns(Sandbox sandbox) throws IOException {
        notes = sandbox.root().resolve("notes");
        Files.createDirectories(notes.resolve("started"));
        Files.createFile(notes.resolve("pids"));
        for (String name : List.of("cursor-agent", "claude", "verify")) {
            try (InputStream script = StandIns.class.getResourceAsStream("/soak/agent.sh")) {
                Files.copy(script, sandbox.bin().resolve(name));
            }
            Files.setPosixFilePermissions(sandbox.bin().resolve(name), PosixFilePermissions.fromString("rwx------"));
        }
    }

    /** A set time, so that some interruptions land before the agent exists, or until the agent runs. */
    void pause(Call call, BooleanSupplier isOver) throws InterruptedException {
        if (call.pauseMillis() >= 0) {
            Thread.sleep(call.pauseMillis());
        } else {
            Path started = notes.resolve("started/" + call.number());
            Waits.until("call " + call.number() + " starts", () -> Files.exists(started) || isOver.getAsBoolean());
        }
    }

    /** Counts a process that writes no note, such as a worker, among those that must not be left. */
    void note(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
            // Still alive afterwards, so the line is its own and not that of its pid's next owner.
            if (process.isAlive()) {
                Files.writeString(notes.resolve("pids"), stat, StandardOpenOption.APPEND);
            }
        } catch (IOException gone) {
            // It has ended already.
        }
    }

    int processCount() throws IOException {
        return noted().size();
    }

    /** The noted processes that still run. One with another start time has only inherited the pid. */
    List<Long> survivors() throws IOException {
        return noted().stream().filter(StandIns::stillRuns).map(StandIns::pid).toList();
    }

    @Override
    public void close() throws IOException {
        for (String stat : noted()) {
            // The handle is taken first and refuses a later owner of its pid, so the check can't go stale.
            ProcessHandle.of(pid(stat)).filter(process -> stillRuns(stat)).ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    private List<String> noted() throws IOException {
        return Files.readAllLines(notes.resolve("pids"));
    }

    private static boolean stillRuns(String noted) {
        try {
            String now = Files.readString(Path.of("/proc/" + pid(noted) + "/stat"));
            return field(now, START_TIME).equals(field(noted, START_TIME))
                    && !field(now, STATE).equals("Z");
        } catch (IOException gone) {
            return false;
        }
    }

    private static long pid(String stat) {
        return Long.parseLong(stat.substring(0, stat.indexOf(' ')));
    }

    /** Counted from after the command's name. */
    private static String field(String stat, int index) {
        return stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[index];
    }
}
