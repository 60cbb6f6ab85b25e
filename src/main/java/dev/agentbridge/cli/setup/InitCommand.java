package dev.agentbridge.cli.setup;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Report;
import dev.agentbridge.install.Hosts;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = {
            "Set up one repository.",
            "Adds the instructions on when to delegate, and the MCP server entry, for the agents that need them in each repository."
        },
        footer = {"  agent-bridge init", "  agent-bridge init ~/work/shop"})
public final class InitCommand implements Callable<Integer> {
    private static final String ADVICE = "Approve the server when you are asked.";

    private final Invocation invocation;

    @Parameters(arity = "0..1", paramLabel = "DIR", description = "Default: the repository that you are in.")
    private @Nullable String directory;

    public InitCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        Report report = new Report(invocation);
        try (ProcessRunner processes = new ProcessRunner(invocation.environment())) {
            new Hosts(invocation.vendors(), invocation.layout(), processes).setUpRepository(directory, report);
            Path here = invocation.environment().workingDirectory();
            Path repository =
                    directory == null ? here : invocation.environment().resolve(directory, here);
            new DirectoryChecks(invocation, processes, repository).refusals().forEach(report);
        }
        if (!report.failed()) {
            invocation.out().println("\n" + ADVICE);
        }
        return report.exitCode();
    }
}
