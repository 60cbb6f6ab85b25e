package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.config.Version;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Reads how much of each of the plan's caps is used, as Codex itself reports it. */
final class CodexCaps {

    private static final Duration TIMEOUT = Duration.ofSeconds(8);
    private static final String QUESTION = """
 {"id":1,"method":"initialize","params":{"clientInfo":{"name":"agent-bridge","version":"%s"}}}
 {"method":"initialized"}
 {"id":2,"method":"account/rateLimits/read"}
 """;

    private CodexCaps() {}

    static List<CapUse> ask(CodexCredentials credentials) throws IOException {
        return ask(credentials, TIMEOUT);
    }

    /**
     * Asks {@code codex app-server}, which uses Codex's own login. That program exits when its stdin ends, so stdin
     * stays open until the reply has come.
     */
    static List<CapUse> ask(CodexCredentials credentials, Duration timeout) throws IOException {
        if (!credentials.isOnPlan()) {
            return List.of();
        }
        VendorCli cli = credentials.cli();
        List<String> arguments =
                List.of(cli.require().toString(), "app-server", "--disable", "plugins", "--disable", "apps");
        CompletableFuture<List<CapUse>> reply = new CompletableFuture<>();
        Supervised server = cli.processes()
                .startPeer(
                        new Command(arguments, cli.environment().userHome(), credentials.variables()),
                        new CapsReply(reply),
                        Launch.SPARING_NONE);
        server.send(QUESTION.formatted(Version.NUMBER).getBytes(UTF_8));
        Object unused = reply.thenRun(() -> {
            server.closeInput();
            server.finishSoon();
        });
        server.await(timeout, new Cancellation());
        return reply.getNow(List.of());
    }

    private record CapsReply(CompletableFuture<List<CapUse>> caps) implements LineReader.Handler {
        @Override
        public void line(byte[] bytes, int offset, int length) {
            JsonView message = JsonView.of(bytes, offset, length);
            if (Objects.equals(message.get("id").wholeNumber(), 2L)
                    && !message.get("method").exists()) {
                caps.complete(
                        read(message.get("result").get("rateLimits"), "usedPercent", "windowDurationMins", "resetsAt"));
            }
        }

        @Override
        public void tooLong(String head) {}
    }

    static List<CapUse> inRollout(JsonView limits) {
        return read(limits, "used_percent", "window_minutes", "resets_at");
    }

    /** Names each cap by the length of its window, because which window Codex calls "primary" depends on the plan. */
    private static List<CapUse> read(JsonView limits, String percentField, String minutesField, String resetField) {
        List<CapUse> caps = new ArrayList<>();
        for (JsonView window : List.of(limits.get("primary"), limits.get("secondary"))) {
            Double percent = window.get(percentField).decimal();
            Long minutes = window.get(minutesField).wholeNumber();

            if (percent != null && minutes != null) {
                String name =
                        minutes == 5 * 60 ? "five_hour" : minutes == 7 * 24 * 60 ? "seven_day" : minutes + "_minute";
                caps.add(new CapUse(
                        name, Math.max(0, Math.min(1, percent / 100)), ResetTime.at(window.get(resetField))));
            }
        }
        return caps;
    }
}
