package dev.agentbridge.cli.usage;

import dev.agentbridge.cli.terminal.Invocation;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = {
            "Show how much of each plan is left, and what is running.",
            "It also shows usage limits, the queue, held results and the disk space of private copies. It spends no tokens."
        },
        footer = {"  agent-bridge status", "  agent-bridge status --json"})
public final class StatusCommand implements Callable<Integer> {

    private final Invocation invocation;

    @Option(names = "--json", description = "Print the status as JSON.")
    private boolean json;

    public StatusCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Overview overview = Overview.read(invocation);
        invocation
                .out()
                .println(
                        json
                                ? StatusJson.of(overview, invocation.now()).toPrettyString()
                                : new StatusReport(invocation, overview).text());
        return ExitCode.OK;
    }
}
