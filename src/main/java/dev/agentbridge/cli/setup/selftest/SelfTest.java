package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.config.Environment;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Starts this jar as an MCP server in a temporary home, and checks its answers. */
public final class SelfTest {
    private final Environment environment;
    private final List<Descriptor> agents;
    private volatile boolean stopping;

    public SelfTest(Environment environment, List<Descriptor> agents) {
        this.environment = environment;
        this.agents = agents;
    }

    /** Runs the checks and reports each finding. Returns false if a signal is ending this process. */
    public boolean run(Consumer<Finding> report) {
        return run(SelfTestChecks::runAll, report);
    }

    /** Makes only the plain call. If that succeeds, the one finding's detail is the stand-in's answer. */
    public void greet(Consumer<Finding> report) {
        run(SelfTestChecks::runDelegation, report);
    }

    private boolean run(BiConsumer<SelfTestChecks, Consumer<Finding>> checks, Consumer<Finding> report) {
        try (TestHome home = TestHome.create(environment, agents);
                ProcessRunner processes = new ProcessRunner(environment)) {
            // Ctrl-C would end the JVM without stopping the server or deleting the temporary home.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(processes, home), "self-test"));
            ServerConnection server = new ServerConnection(processes, home.server());
            List<String> askTools = agents.stream()
                    .filter(agent -> !agent.has(Descriptor.Trait.OPTIONAL))
                    .map(Descriptor::askTool)
                    .toList();
            checks.accept(new SelfTestChecks(home, server, askTools), finding -> {
                if (!stopping) {
                    report.accept(finding);
                }
            });
        } catch (IOException e) {
            if (!stopping) {
                report.accept(Finding.failed("set-up", String.valueOf(e.getMessage()), null));
            }
        }
        return !stopping;
    }

    /**
     * Cleans up after a signal. The server is stopped first, or its last log row would create the deleted home again.
     */
    private void abandon(ProcessRunner processes, TestHome home) {
        stopping = true;
        processes.close();
        try {
            home.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(SelfTest.class).warn("Could not delete {}: {}", home.root(), e.toString());
        }
    }
}
