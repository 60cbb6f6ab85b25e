package dev.agentbridge.process;

import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A script that starts every kind of descendant that is hard to end, and then a check that all have gone. */
final class Family {
    /** The members that any POSIX system can trace, by their group or by a parent that is still running. */
    static final List<String> TRACEABLE = List.of("agent", "child", "deaf", "own-session", "bare-session", "orphan");

    /** Adds the members that left both their POSIX session and their parent. */
    static final List<String> TAGGED =
            Stream.concat(TRACEABLE.stream(), Stream.of("daemon")).toList();

    /** Adds the member that also cleared its environment. */
    static final List<String> ALL =
            Stream.concat(TAGGED.stream(), Stream.of("bare-daemon")).toList();

    private static final Map<String, String> STARTS = Map.of(
            "child", "%s &",
            "deaf", "(trap '' TERM INT HUP; exec %s) &",
            "own-session", "setsid %s &",
            "bare-session", "env -i setsid %s &",
            "orphan", "(env -i %s &)",
            "daemon", "(trap '' TERM; setsid %s &)",
            "bare-daemon", "(env -i setsid %s &)");

    private final Path directory;
    private final List<String> members;

    Family(Sandbox sandbox, List<String> members) throws IOException {
        this.directory = Files.createTempDirectory(sandbox.root(), "family");
        this.members = members;
    }

    /** All the members that this machine can find. */
    static Family widest(Sandbox sandbox) throws IOException {
        return new Family(
                sandbox, Platform.detect(sandbox.environment()).prlimit().isPresent() ? ALL : TAGGED);
    }

    /** Starts the members, which inherit stdout, and waits until each has written its pid. */
    String script() {
        StringBuilder script = new StringBuilder("echo $$ > " + pidFile("agent") + "\n");
        for (String member : members.subList(1, members.size())) {
            // The members sleep longer than any test waits, so that no test passes because a member exited by itself.
            String sleeper = "/bin/sh -c 'echo $$ > \"$0\"; exec sleep 120' " + pidFile(member);
            script.append(STARTS.get(member).formatted(sleeper)).append('\n');
        }
        for (String member : members) {
            script.append("until [ -s " + pidFile(member) + " ]; do sleep 0.01; done\n");
        }
        return script.append(": > " + pidFile("ready") + "\n").toString();
    }

    boolean hasStarted() {
        return Files.exists(directory.resolve("ready"));
    }

    void awaitStart() {
        Waits.until("the whole family has started", this::hasStarted);
    }

    List<String> alive() {
        return members.stream().filter(member -> Waits.isRunning(pid(member))).toList();
    }

    void awaitEnd() {
        Waits.until("the agent and all that it started are gone", () -> alive().isEmpty());
    }

    long pid(String member) {
        try {
            return Long.parseLong(Files.readString(directory.resolve(member)).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String pidFile(String member) {
        return StandIn.quote(directory.resolve(member));
    }
}
