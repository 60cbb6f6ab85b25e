package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends our runs if this JVM dies before it can end them itself. The watchdog is one idle {@code sh} in a POSIX session
 * of its own. Whenever the list of runs changes, we write the whole list to its stdin. If its stdin closes while the
 * list is not empty, it starts the {@link Reaper}.
 */
final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    static final String NAME = "agent-bridge-watchdog";

    /**
     * The script uses only shell built-ins. If Java fails to start, say because the jar was removed, the script still
     * kills the runs' process groups.
     */
    private static final String SCRIPT = """
            trap '' HUP INT TERM
            runs=
            while read -r line; do runs=$line; done
            [ -z "$runs" ] || echo "$runs" | "$@" || for run in $runs; do
              [ "${run##*:}" -gt 1 ] && kill -s KILL -- "-${run##*:}"
            done
            """;

    /**
     * The reaper's JVM needs the locale to decode its jar's path. No variable but these is passed on, and above all not
     * JAVA_TOOL_OPTIONS.
     */
    private static final Pattern KEPT_VARIABLES = Pattern.compile("(?i)LANG|LC_.*|SystemRoot|TE?MP");

    private final List<String> newGroup;
    private final List<String> reaper;
    private final Map<Long, Root> runs = new LinkedHashMap<>();
    private @Nullable Process process;
    private boolean retired;

    Watchdog(List<String> newGroup, List<String> reaper) {
        this.newGroup = newGroup;
        this.reaper = reaper;
    }

    /** Adds a run, or replaces what is known of it. */
    synchronized void watch(Root root) {
        runs.put(root.tag(), root);
        publish();
    }

    synchronized void forget(Root root) {
        runs.remove(root.tag());
        publish();
    }

    /** Lets the watchdog exit as soon as it has nothing to watch. */
    synchronized void retire() {
        retired = true;
        publish();
    }

    /** Returns the watchdog's pid, and first starts the watchdog if it is not running yet. */
    synchronized long pid() throws IOException {
        if (process == null) {
            process = start();
        }
        long pid = process.pid();
        publish();
        return pid;
    }

    synchronized Optional<Process> process() {
        return Optional.ofNullable(process);
    }

    private void publish() {
        byte[] line = runs.values().stream()
                .map(Root::encode)
                .collect(Collectors.joining(" ", "", "\n"))
                .getBytes(UTF_8);
        try {
            if (!tell(line) && !runs.isEmpty()) {
                process = start();
                tell(line);
            }
            if (retired && runs.isEmpty() && process != null) {
                process.getOutputStream().close();
            }
        } catch (IOException e) {
            LOG.warn("No watchdog is running, so agents would outlive this server if it were killed: {}", e.toString());
        }
    }

    /** Returns false if the watchdog has not been started yet, or has died. */
    private boolean tell(byte[] line) {
        if (process == null) {
            return false;
        }
        try {
            process.getOutputStream().write(line);
            process.getOutputStream().flush();
            return true;
        } catch (IOException e) {
            process = null;
            return false;
        }
    }

    private Process start() throws IOException {
        List<String> command = new ArrayList<>(newGroup);
        if (!OperatingSystem.WINDOWS) {
            command.addAll(List.of("/bin/sh", "-c", SCRIPT, NAME));
        }
        command.addAll(reaper);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(JavaProgram.home().toFile())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD);
        builder.environment()
                .keySet()
                .removeIf(KEPT_VARIABLES.asMatchPredicate().negate());
        return builder.start();
    }
}
