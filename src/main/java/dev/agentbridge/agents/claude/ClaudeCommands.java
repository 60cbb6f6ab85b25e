package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.Command;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Runs the commands with which Claude Code edits its own set-up. */
final class ClaudeCommands {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private ClaudeCommands() {}

    static Captured run(HostSetup setup, String... arguments) throws IOException {
        List<String> line = Stream.concat(Stream.of(setup.cli().orElseThrow().toString()), Stream.of(arguments))
                .toList();
        Environment environment = setup.environment();
        return setup.processes()
                .capture(new Command(line, environment.userHome(), environment.variables()), new byte[0], TIMEOUT);
    }

    static void require(String command, Captured result) {
        if (!result.succeeded()) {
            String output = Excerpts.oneLine(Redaction.hideKeys(result.stderr() + " " + result.stdoutText()), 300);
            throw new Refusal("`claude " + command + "` "
                    + (result.timedOut() ? "did not finish" : "exited " + result.exitCode() + ": " + output));
        }
    }
}
