package dev.agentbridge.cli;

import dev.agentbridge.cli.setup.SelfTestCommand;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.config.Version;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The options that need no command. */
@Command(
        name = "agent-bridge",
        description = {
            "Lets coding agents hand work to each other.",
            "Started by a program with no arguments, it is an MCP server on stdio.",
            ""
        },
        customSynopsis = {"agent-bridge [COMMAND]", "       agent-bridge --self-test [--live]"},
        sortOptions = false,
        commandListHeading = "%nCommands:%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  agent-bridge doctor",
            "  agent-bridge ask {agent1} 'Where is the retry logic?'",
            "  agent-bridge help ask",
            "",
            "Exit codes: 0 success, 1 the job or check failed, 2 wrong usage."
        })
final class RootCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(names = "--self-test", description = "Try the server with a stand-in agent; spends no tokens.")
    private boolean selfTest;

    @Option(
            names = "--live",
            description =
                    "With --self-test, also try the real CLIs, and print a report that is safe to share. Spends a little quota.")
    private boolean live;

    @Option(
            names = {"-V", "--version"},
            description = "Print the version.")
    private boolean version;

    RootCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        if (version) {
            invocation.out().println("agent-bridge " + Version.NUMBER);
            return ExitCode.OK;
        }
        if (selfTest) {
            return new SelfTestCommand(invocation).run(live);
        }
        throw new WrongUsage(live ? "--live works only with --self-test." : "Name a command.");
    }
}
