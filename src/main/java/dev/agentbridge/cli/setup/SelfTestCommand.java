package dev.agentbridge.cli.setup;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.cli.setup.selftest.LiveCheck;
import dev.agentbridge.cli.setup.selftest.SelfTest;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.model.Refusal;
import java.io.PrintStream;
import picocli.CommandLine.ExitCode;

/** Runs {@code --self-test}, which tests the server with a stand-in agent and then checks the user's own CLIs. */
public final class SelfTestCommand {
    private final Invocation invocation;

    public SelfTestCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    /**
     * Runs the self-test and returns the exit code. A real CLI that is missing or logged out is only a warning. With
     * {@code live}, each one that is installed must also do real work, or the test fails.
     */
    public int run(boolean live) {
        PrintStream out = invocation.out();
        Report report = new Report(invocation);
        out.println("Self-test: this jar as an MCP server, in a temporary home, with its built-in stand-in agent");
        if (!new SelfTest(invocation.environment(), invocation.vendors().askable()).run(report)) {
            return ExitCode.SOFTWARE;
        }

        try {
            if (!live) {
                out.println("Real CLIs");
                PlanChecks.worthShowing(invocation.bridge().health())
                        .forEach(cli -> report.accept(RuntimeChecks.agent(cli, Finding.Level.WARNING)));
            } else if (!new LiveCheck(invocation).run(report)) {
                return ExitCode.SOFTWARE;
            }
        } catch (Refusal e) {
            report.accept(new Finding(
                    live ? Finding.Level.FAILED : Finding.Level.WARNING, "not checked", e.getMessage(), null));
        }
        out.println(verdict(report));
        return report.exitCode();
    }

    private static String verdict(Report report) {
        if (report.failed()) {
            return "Self-test failed: see FAIL above.";
        }
        return report.skipped() ? "Self-test passed, apart from what it had to skip." : "Self-test passed.";
    }
}
