package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.setup.selftest.SelfTest;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.text.Excerpts;
import java.io.PrintStream;
import java.time.Duration;
import picocli.CommandLine.ExitCode;

/** Runs {@code --self-test}, which tests the server with a stand-in agent and then checks the user's own CLIs. */
public final class SelfTestCommand {
    private static final String QUESTION = "What is 17 + 25? Reply with the number alone, and use no tools.";
    private static final String ANSWER = "42";

    private final Invocation invocation;

    public SelfTestCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    /**
     * Runs the self-test and returns the exit code. A real CLI that is logged out is only a warning, and so is having none. With
     * {@code live}, each installed CLI must also answer a question, or the test fails.
     */
    public int run(boolean live) throws InterruptedException {
        PrintStream out = invocation.out();
        Report report = new Report(invocation);
        out.println("Self-test: this jar as an MCP server, in a temporary home, with its built-in stand-in agent");
        if (!new SelfTest(invocation.environment(), invocation.vendors().askable()).run(report)) {
            return ExitCode.SOFTWARE;
        }

        out.println("Real CLIs");
        try {
            tryRealClis(live, report);
        } catch (Refusal e) {
            report.accept(new Finding(
                    live ? Finding.Level.FAILED : Finding.Level.WARNING, "not checked", e.getMessage(), null));
        }
        out.println(report.failed() ? "Self-test failed: see FAIL above." : "Self-test passed.");
        return report.exitCode();
    }

    private void tryRealClis(boolean live, Report report) throws InterruptedException {
        Bridge bridge = invocation.bridge();
        for (AgentHealth health : PlanChecks.worthShowing(bridge.health())) {
            report.accept(RuntimeChecks.agent(health, Finding.Level.WARNING));
            if (live && health.installed()) {
                report.accept(ask(bridge, health.agent()));
            }
        }
    }

    private static Finding ask(Bridge bridge, String agent) throws InterruptedException {
        JobRequest request = JobRequest.builder("self-test", agent, QUESTION)
                .timeout(Duration.ofMinutes(2))
                .build();
        Outcome outcome = bridge.submit(request, Observer.NONE).await();
        Ending ending = outcome.ending();
        String subject = agent + " live";
        if (ending.status() != Status.OK) {
            return Finding.failed(subject, ending.status().wireName() + ": " + ending.error(), null);
        }
        if (!outcome.agent().equals(agent)) {
            return Finding.failed(subject, "at its usage limit, so " + outcome.agent() + " answered instead", null);
        }
        String answer = Excerpts.oneLine(ending.answer(), 200);
        return ending.answer().contains(ANSWER)
                ? Finding.ok(subject, "17 + 25 = " + answer)
                : Finding.failed(subject, "asked for 17 + 25, it answered: " + answer, null);
    }
}
