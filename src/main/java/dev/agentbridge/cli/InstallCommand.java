package dev.agentbridge.cli;

import dev.agentbridge.install.Finding;
import dev.agentbridge.install.Installer;
import dev.agentbridge.install.Layout;
import dev.agentbridge.install.PermissionRules;
import dev.agentbridge.process.Captured;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "install",
        description = {
            "Install or upgrade, and connect Claude Code and Cursor.",
            "Copies this jar and a launcher to ~/.agent-bridge, registers the server, and adds the subagent and the rule. It grants no permission. Running it twice changes nothing."
        })
final class InstallCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(names = "--no-self-test", description = "Skip the self-test at the end.")
    private boolean noSelfTest;

    InstallCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        PrintStream out = invocation.terminal().out();
        Layout layout = new Layout(invocation.environment());
        Report report = new Report(invocation);
        try (ProcessRunner processes = new ProcessRunner(invocation.environment())) {
            Installer installer = new Installer(layout, processes);
            installer.install(report);
            if (!noSelfTest) {
                out.println();
                Captured selfTest = installer.selfTest();
                out.print(selfTest.stdoutText());
                if (!selfTest.succeeded()) {
                    out.print(selfTest.stderr());
                    report.accept(Finding.failed("self-test", "did not pass", "Run " + layout.command("doctor")));
                }
            }
        }
        out.print(manualSteps(layout));
        if (report.failed()) {
            out.println("\nThe installation is incomplete: see FAIL above.");
        }
        return report.exitCode();
    }

    private static String manualSteps(Layout layout) {
        return """

                Three steps are left to you.

                1. Let Claude Code delegate. With the rules below it sends briefs to Cursor without asking, and Cursor
                   reads your code. A write call still asks first, because Cursor then edits files and runs any command
                   as you, with no further prompt. Leave out the "ask" line to allow that too.
                   If you agree, merge this into %s:

                %s
                2. In each repository, run this. Cursor does not reliably load a global rule.

                     %s

                3. Restart Claude Code and Cursor.

                To check the result: %s
                To type just `agent-bridge`, add this to your shell profile: %s
                """.formatted(
                        layout.claudeSettings(),
                        PermissionRules.recommended().indent(5),
                        layout.command("init"),
                        layout.command("doctor"),
                        layout.pathLine());
    }
}
