package dev.agentbridge.process;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.agentbridge.config.Environment;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The systems that we run on, as far as Linux can imitate them. */
@SuppressWarnings("ImmutableEnumChecker") // The lists are unmodifiable.
enum Systems {
    LINUX(Family.ALL),
    LINUX_WITHOUT_PRLIMIT(Family.TAGGED),
    /** A Mac has no /proc and no setsid, so ps and perl take their place. */
    MACOS(Family.TAGGED),
    /** This has no groups either, only the JDK's list of parents, like a Windows that refuses job objects. */
    WINDOWS(List.of("agent", "child", "deaf", "own-session", "bare-session"));

    final List<String> traceable;

    Systems(List<String> traceable) {
        this.traceable = traceable;
    }

    /** A client of the jar, which handles processes as this system would. */
    McpClient client(Sandbox sandbox) {
        return McpClient.start(sandbox, server(sandbox), "test-client");
    }

    ProcessBuilder server(Sandbox sandbox) {
        return sandbox.command(sandbox.jarCommand(List.of("-D" + Platform.MAC_PROPERTY + "=" + (this == MACOS))));
    }

    /** Returns the members that such a server can find on this machine. */
    Family family(Sandbox sandbox) throws IOException {
        return this == LINUX ? Family.widest(sandbox) : new Family(sandbox, traceable);
    }

    ProcessRunner runner(Environment environment) {
        Platform here = Platform.detect(environment);
        Platform platform = switch (this) {
            case LINUX -> here;
            case LINUX_WITHOUT_PRLIMIT -> new Platform(here.table(), here.newGroup(), Optional.empty());
            case MACOS -> new Platform(new PsTable(), Platform.perlGroup(environment), Optional.empty());
            case WINDOWS -> new Platform(new HandleTable(), List.of(), Optional.empty());
        };
        assumeTrue(
                switch (this) {
                    case LINUX -> here.prlimit().isPresent();
                    case MACOS -> !platform.newGroup().isEmpty() && Files.isExecutable(Path.of(PsTable.PS));
                    case LINUX_WITHOUT_PRLIMIT, WINDOWS -> true;
                },
                "this machine has the tools");
        return new ProcessRunner(() -> new ProcessStarter(environment, platform, JavaProgram.arguments(Reaper.class)));
    }
}
