package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessStarter.Kind;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs programs with a deadline and bounded output. None of them outlives this JVM. */
public final class ProcessRunner implements AutoCloseable {
    private final Supplier<ProcessStarter> starters;
    private final Set<Supervised> running = ConcurrentHashMap.newKeySet();
    private final Executor threads = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), Daemons.named("process"));
    private @Nullable ProcessStarter starter;
    private volatile boolean closed;

    public ProcessRunner(Environment environment) {
        this(() -> new ProcessStarter(environment, Platform.detect(environment), JavaProgram.arguments(Reaper.class)));
    }

    ProcessRunner(Supplier<ProcessStarter> starters) {
        this.starters = starters;
    }

    /**
     * Runs a short-lived helper program, such as git. Its stdin is written and then closed. At the deadline, it is
     * ended along with its descendants. More than 16 MB of output is an error. This method still works after
     * {@link #close()}.
     */
    public Captured capture(Command command, byte[] stdin, Duration timeout) throws IOException {
        return Capture.run(starter().launch(command, Kind.HELPER, builder -> {}), stdin, timeout, threads);
    }

    /**
     * Like {@link #capture}, but sends stdout to a file. That suits large output, and CLIs that truncate piped output.
     */
    public Captured captureTo(Path stdoutFile, Command command, byte[] stdin, Duration timeout) throws IOException {
        ProcessStarter.Child child =
                starter().launch(command, Kind.HELPER, builder -> builder.redirectOutput(stdoutFile.toFile()));
        return Capture.run(child, stdin, timeout, threads);
    }

    /** Starts an agent or a check. Any agent-bridge server among its descendants will refuse to delegate. */
    public Supervised start(Command command, LineReader.Handler stdout, Supervision options) throws IOException {
        return supervise(command, Kind.JOB, stdout, options);
    }

    /** Like {@link #start}, but for a program that is not part of a job, and so may delegate. */
    public Supervised startPeer(Command command, LineReader.Handler stdout, Supervision options) throws IOException {
        return supervise(command, Kind.PEER, stdout, options);
    }

    /**
     * Returns the pid of the process that ends our programs if this JVM is killed, or empty if the system does that
     * itself.
     */
    public Optional<Long> watchdog() throws IOException {
        return starter().watchdog();
    }

    /**
     * True if this pid belongs to a watchdog that is still running. A dead server's watchdog exits once it has ended
     * all of that server's programs.
     */
    public boolean isWatchdog(long pid) {
        return starter().isWatchdog(pid);
    }

    /** Ends all supervised programs and their descendants at once, and refuses to start any more of them. */
    @Override
    public void close() {
        closed = true;
        List<Supervised> runs = List.copyOf(running);
        runs.forEach(Supervised::stopQuickly);
        runs.forEach(Supervised::awaitGone);
        synchronized (this) {
            if (starter != null) {
                starter.retire();
            }
        }
    }

    private Supervised supervise(Command command, Kind kind, LineReader.Handler stdout, Supervision options)
            throws IOException {
        if (closed) {
            throw new IOException("Can't run " + command.program() + ": the server is shutting down.");
        }
        ProcessStarter.Child child =
                starter().launch(command, kind, builder -> builder.redirectErrorStream(options.mergeStderr()));
        Supervised run = new Supervised(child, stdout, options, threads);
        running.add(run);
        run.begin(() -> running.remove(run));
        if (closed) {
            run.stopQuickly();
        }
        return run;
    }

    private synchronized ProcessStarter starter() {
        if (starter == null) {
            starter = starters.get();
            if (closed) {
                starter.retire();
            }
        }
        return starter;
    }
}
