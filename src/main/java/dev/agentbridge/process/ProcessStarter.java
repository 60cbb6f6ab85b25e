package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts programs in such a way that they and all their descendants can be found and ended later. */
final class ProcessStarter {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessStarter.class);

    private final Environment environment;
    private final Platform platform;
    private final Watchdog watchdog;

    /** What the program is for, which decides how closely its processes are tracked. */
    enum Kind {
        /** A short-lived helper is started directly, which is cheapest. */
        HELPER,
        /** A program that may delegate gets a process group of its own. */
        PEER,
        /** An agent or a check gets a process group of its own, and is marked for the {@link DepthGuard}. */
        JOB
    }

    /** A started program. The caller must run {@code release} once all of the program's processes are gone. */
    record Child(Process process, ProcessTree tree, Runnable release) {}

    ProcessStarter(Environment environment, Platform platform, List<String> reaper) {
        this.environment = environment;
        this.platform = platform;
        watchdog = new Watchdog(platform.newGroup(), reaper);
    }

    Child launch(Command command, Kind kind, Consumer<ProcessBuilder> redirects) throws IOException {
        Preflight.check(command);
        Root planned = Root.planned(platform.table());
        ProcessBuilder builder = new ProcessBuilder(arguments(command, kind, planned.tag()))
                .directory(command.directory().toFile());
        Command tagged = command.with(Root.TAG_VARIABLE, Long.toString(planned.tag()));
        setVariables(builder, kind == Kind.JOB ? tagged.with(DepthGuard.VARIABLE, "1") : tagged);
        redirects.accept(builder);

        // The watchdog learns the tag first, so there is no moment at which the program runs unwatched.
        watch(planned);
        Process process;
        try {
            process = builder.start();
        } catch (IOException | RuntimeException e) {
            watchdog.forget(planned);
            throw e;
        }
        platform.table().adopt(planned.tag(), process.toHandle());
        boolean leadsGroup = kind != Kind.HELPER && !platform.newGroup().isEmpty();
        Root root = planned.startedAs(process.pid(), platform.table().startOf(process.pid()), leadsGroup);
        watch(root);
        boolean markedByFile = kind == Kind.JOB && platform.prlimit().isEmpty() && markByFile(root);
        return new Child(process, new ProcessTree(platform.table(), root), () -> {
            if (markedByFile) {
                FileMark.clear(root);
            }
            platform.table().release(root.tag());
            watchdog.forget(root);
        });
    }

    Optional<Long> watchdog() throws IOException {
        return platform.table().endsRunsWithUs() ? Optional.empty() : Optional.of(watchdog.pid());
    }

    boolean isWatchdog(long pid) {
        return platform.table().commandLine(pid).contains(Watchdog.NAME);
    }

    void retire() {
        watchdog.retire();
    }

    private void watch(Root root) {
        if (!platform.table().endsRunsWithUs()) {
            watchdog.watch(root);
        }
    }

    private List<String> arguments(Command command, Kind kind, long tag) throws IOException {
        if (OperatingSystem.WINDOWS) {
            return WindowsLaunch.arguments(command.arguments(), environment);
        }
        List<String> arguments = new ArrayList<>();
        if (kind != Kind.HELPER) {
            arguments.addAll(platform.newGroup());
        }
        if (kind == Kind.JOB) {
            platform.prlimit().ifPresent(prlimit -> arguments.addAll(LimitMark.prefix(prlimit, tag)));
        }
        arguments.addAll(command.arguments());
        return arguments;
    }

    /**
     * Changes only the variables that differ. An inherited variable that is left in place keeps its exact bytes, even
     * those that the locale can't decode.
     */
    private static void setVariables(ProcessBuilder builder, Command command) throws IOException {
        Map<String, String> missing = new HashMap<>(command.environment());
        builder.environment().entrySet().removeIf(entry -> !missing.remove(entry.getKey(), entry.getValue()));
        for (Map.Entry<String, String> entry : missing.entrySet()) {
            Preflight.checkText(entry.getValue(), "the variable " + entry.getKey(), command);
            builder.environment().put(entry.getKey(), entry.getValue());
        }
    }

    private static boolean markByFile(Root root) {
        try {
            FileMark.set(root);
            return true;
        } catch (IOException e) {
            LOG.warn(
                    "Can't write this job's marker file, so the depth guard relies on AGENT_BRIDGE_DEPTH alone: {}",
                    e.toString());
            return false;
        }
    }
}
