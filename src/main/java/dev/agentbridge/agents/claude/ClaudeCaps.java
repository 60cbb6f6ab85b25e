package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.TempFiles;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Asks Claude Code how much of each of the plan's caps is used. It makes no request to a model for that. */
final class ClaudeCaps {
    /** A CLI that ignores the request to stop is killed within this time. */
    private static final Duration TIME_TO_END = Duration.ofSeconds(1);

    private static final String QUESTION = """
            {"type":"control_request","request_id":"caps","request":{"subtype":"get_usage","skip_behaviors":true}}
            """;

    /**
     * The windows that a run reports too, under the same names. The answer has other figures in the same form, such as
     * the month's paid usage, which are not caps on a run.
     */
    private static final List<String> WINDOWS =
            List.of("five_hour", "seven_day", "seven_day_opus", "seven_day_sonnet", "seven_day_overage_included");

    /** With either of these set, the CLI doesn't look the caps up. A token from a variable may not read them. */
    private static final List<String> NO_ANSWER_WITH =
            List.of("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC");

    private ClaudeCaps() {}

    /**
     * Returns an empty list unless the CLI gives the caps in time. The timeout includes ending the CLI. Throws the
     * refusal that a run would meet if the login would go to the wrong address.
     */
    static List<CapUse> ask(VendorCli cli, Duration timeout) throws IOException {
        Deadline deadline =
                Deadline.after(timeout, cli.environment().steadyClock()).minus(TIME_TO_END);
        UserSettings settings = new UserSettings(cli.environment());
        ClaudeLogin login = new ClaudeLogin(cli, settings);
        login.checkDestination();
        if (!login.isOnPlan() || !canAnswer(login.variables()) || deadline.hasPassed()) {
            return List.of();
        }
        try (TempFiles files = new TempFiles(cli.environment())) {
            CompletableFuture<List<CapUse>> reply = new CompletableFuture<>();
            Supervised claude = cli.processes()
                    .start(command(cli, settings, login.variables(), files), new CapsReply(reply), Launch.SPARING_NONE);
            claude.send(QUESTION.getBytes(UTF_8));
            // The CLI answers what it has read before it exits.
            claude.closeInput();
            Object unused = reply.thenRun(claude::finishSoon);
            claude.await(deadline.left(), new Cancellation());
            return reply.getNow(List.of());
        }
    }

    /** Where a company lists the MCP servers, the CLI refuses to start without them. */
    private static boolean canAnswer(Map<String, String> variables) {
        return NO_ANSWER_WITH.stream()
                        .allMatch(name -> variables.getOrDefault(name, "").isEmpty())
                && !Files.exists(Claude.managed("managed-mcp.json"));
    }

    /** The CLI reads no settings files, and so no hooks or plugins. It gets the plain settings that a run gets. */
    private static Command command(VendorCli cli, UserSettings settings, Map<String, String> variables, TempFiles files)
            throws IOException {
        ObjectNode kept = settings.kept();
        settings.blankStateKeys(kept, variables);
        Path file = files.write("settings.json", JsonTrees.text(kept).getBytes(UTF_8));
        Path empty = Files.createDirectory(files.resolve("empty"));
        // Each start of the CLI leaves a folder among its temporary files.
        variables.put("CLAUDE_CODE_TMPDIR", empty.toString());
        return new Command(
                List.of(
                        cli.require().toString(),
                        "-p",
                        "--no-session-persistence",
                        "--input-format=stream-json",
                        "--output-format=stream-json",
                        "--verbose",
                        "--disable-slash-commands",
                        "--setting-sources=",
                        "--strict-mcp-config",
                        "--settings=" + file),
                empty,
                variables);
    }

    private record CapsReply(CompletableFuture<List<CapUse>> caps) implements LineReader.Handler {
        @Override
        public void line(byte[] bytes, int offset, int length) {
            JsonView message = JsonView.of(bytes, offset, length);
            if (message.get("type").is("control_response")) {
                caps.complete(read(message.get("response").get("response").get("rate_limits")));
            }
        }

        @Override
        public void tooLong(String head) {}
    }

    /** Here the use is a percentage and the reset is a date, whereas a run reports a share and a count of seconds. */
    private static List<CapUse> read(JsonView limits) {
        List<CapUse> caps = new ArrayList<>();
        for (String name : WINDOWS) {
            JsonView window = limits.get(name);
            Double percent = window.get("utilization").decimal();
            if (percent != null) {
                caps.add(CapUse.ofPercent(name, percent, time(window.get("resets_at"))));
            }
        }
        return caps;
    }

    /** A window that has not begun has no reset. */
    private static @Nullable Instant time(JsonView text) {
        try {
            return OffsetDateTime.parse(text.word()).toInstant().truncatedTo(ChronoUnit.SECONDS);
        } catch (DateTimeParseException e) {
            return null;
        }
    }
}
