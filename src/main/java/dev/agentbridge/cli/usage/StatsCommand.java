package dev.agentbridge.cli.usage;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.Since;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.stats.Stats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
        name = "stats",
        description = {
            "Show whether each plan pays.",
            "It gives the work that each took over, what that used, and how much of it you kept."
        },
        footer = {"  agent-bridge stats --since 7d", "  agent-bridge stats --since 2026-12-01 --json"})
public final class StatsCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--since",
            paramLabel = "WHEN",
            converter = Since.class,
            description =
                    "Only calls in the last 30m, 12h, 7d or 2w, or from a date such as 2026-12-01. Default: the whole log.")
    private Instant since = Instant.MIN;

    @Option(names = "--json", description = "Print the figures as JSON.")
    private boolean json;

    public StatsCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Path log = new Settings(invocation.environment()).logFile();
        Bridge bridge = invocation.bridge();
        bridge.refreshCaps(/* insists= */ false);
        try {
            Stats stats = bridge.stats(since, ZoneId.systemDefault());
            invocation
                    .out()
                    .println(
                            json
                                    ? StatsJson.of(stats, invocation.now()).toPrettyString()
                                    : StatsReport.of(stats, log, invocation.now()));
            return ExitCode.OK;
        } catch (IOException e) {
            throw new Refusal(
                    "Can't read the log " + log + " (" + e + "). Check AGENT_BRIDGE_LOG and the file's permissions.");
        }
    }
}
