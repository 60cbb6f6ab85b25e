package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.core.queue.QueueState;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "queue",
        description = {
            "Show the queue: tasks that run unattended, and sleep through usage limits.",
            "The report begins with what needs you."
        },
        commandListHeading = "%nCommands:%n",
        footer = {
            "  agent-bridge queue add --write --verify 'npm test' 'Fix the flaky date test'",
            "  agent-bridge queue add --write --list TODO.md --branches",
            "  agent-bridge queue"
        })
public final class QueueCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(names = "--json", description = "Print the report as JSON.")
    private boolean json;

    public QueueCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    public List<Callable<Integer>> subcommands() {
        return List.of(
                new QueueAddCommand(invocation),
                new QueueChanges.Reply(invocation),
                new QueueChanges.Retry(invocation),
                new QueueChanges.Remove(invocation),
                new QueueChanges.Stop(invocation),
                new QueueChanges.Start(invocation));
    }

    /** True for the commands that end in a text for an agent, which may look like an option. */
    public static boolean takesText(Object command) {
        return command instanceof QueueAddCommand || command instanceof QueueChanges.Reply;
    }

    @Override
    public Integer call() throws IOException {
        QueueState queue = invocation.bridge().backlog().state(invocation.host());
        invocation.out().println(json ? QueueJson.of(queue) : new QueueReport(invocation, queue).text());
        OutcomePrinter.requireWritten(invocation.out());
        return ExitCode.OK;
    }
}
