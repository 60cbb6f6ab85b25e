package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.util.List;

/** Puts one question to the built-in stand-in, by the whole way that a host's call takes. It spends no quota. */
public final class StandInAnswer {
    private static final int AMPLE_SECONDS = 45;

    private StandInAnswer() {}

    public static String to(String question, Environment environment, List<Descriptor> agents) throws IOException {
        try (TestHome home = TestHome.create(environment, agents);
                ProcessRunner processes = new ProcessRunner(environment)) {
            ServerConnection.ToolResult reply = new ServerConnection(processes, home.server())
                    .ask(agents.get(0).askTool(), question, AMPLE_SECONDS);
            if (!reply.status().equals(Status.OK.wireName())) {
                throw new IOException(reply.text());
            }
            return reply.text();
        }
    }
}
