package dev.agentbridge.agents;

import dev.agentbridge.process.Bubblewrap;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Runs an empty command in a sandbox, because one that can't start looks just like a command that failed. */
public final class SandboxProbe {

    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private SandboxProbe() {}

    /** Returns what went wrong, in one line, or empty if the command succeeded. */
    public static Optional<String> complaint(VendorCli cli, Command probe) {
        try {
            Captured ran = cli.processes().capture(probe, new byte[0], TIMEOUT);
            if (ran.timedOut()) {
                return Optional.of("no answer within " + Excerpts.duration(TIMEOUT));
            }
            // A CLI may print warnings of its own before bubblewrap gives the cause.
            String said = ran.stderr().isBlank()
                    ? "exit code " + ran.exitCode()
                    : ran.stderr().substring(Math.max(0, ran.stderr().indexOf(Bubblewrap.COMPLAINT)));
            return ran.succeeded() ? Optional.empty() : Optional.of(Excerpts.oneLine(said, 300));
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
