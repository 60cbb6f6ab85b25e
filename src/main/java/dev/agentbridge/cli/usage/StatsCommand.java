package dev.agentbridge.cli.usage;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.stats.Stats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "stats",
        description = "Show whether each plan pays: the work that it took over, what that used, and how much was kept.")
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

    static final class Since implements ITypeConverter<Instant> {
        private static final Pattern SPAN = Pattern.compile("([0-9]{1,6})([mhdw])");

        @Override
        public Instant convert(String text) {
            Matcher span = SPAN.matcher(text);
            if (span.matches()) {
                Duration unit = switch (span.group(2)) {
                    case "m" -> Duration.ofMinutes(1);
                    case "h" -> Duration.ofHours(1);
                    case "d" -> Duration.ofDays(1);
                    default -> Duration.ofDays(7);
                };
                return Instant.now().minus(unit.multipliedBy(Long.parseLong(span.group(1))));
            }
            try {
                return LocalDate.parse(text)
                        .atStartOfDay(ZoneId.systemDefault())
                        .toInstant();
            } catch (DateTimeException e) {
                throw new TypeConversionException(
                        "\"" + text + "\" is neither a span such as 30m, 12h, 7d or 2w nor a date such as 2026-12-01");
            }
        }
    }
}
