package dev.agentbridge.cli.setup;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.install.Installer;
import dev.agentbridge.process.ProcessRunner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "uninstall",
        description = {
            "Remove all that install set up.",
            "Snapshots and private copies are deleted too. Held results are first saved as patches.",
            "Instruction files that you have edited, and your repositories, stay as they are."
        },
        footer = {"  agent-bridge uninstall", "  agent-bridge uninstall --purge"})
public final class UninstallCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(names = "--purge", description = "Also delete the log, the jobs, the chats and config.json.")
    private boolean purge;

    public UninstallCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Report report = new Report(invocation);
        try (ProcessRunner processes = new ProcessRunner(invocation.environment())) {
            new Installer(invocation.vendors(), invocation.layout(), processes).uninstall(purge, report);
        }
        return report.exitCode();
    }
}
