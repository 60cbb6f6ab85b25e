package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Version;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** Reads how much of each of the plan's caps is used, as Codex itself reports it. */
final class CodexCaps {

    /** How often a run asks. Each question starts a second Codex process, which runs for about a second. */
    static final Duration INTERVAL = Duration.ofSeconds(10);

    private static final Duration TIMEOUT = Duration.ofSeconds(8);
    private static final String QUESTION = """
 {"id":1,"method":"initialize","params":{"clientInfo":{"name":"agent-bridge","version":"%s"}}}
 {"method":"initialized"}
 {"id":2,"method":"account/rateLimits/read"}
 """;

    private CodexCaps() {}

    static CapsReading ask(CodexCredentials credentials) {
        return ask(credentials, TIMEOUT);
    }

    /** Returns an empty reading if runs are not on a plan, or if Codex gives no answer in time. */
    static CapsReading ask(CodexCredentials credentials, Duration timeout) {
        try {
            return credentials.isOnPlan() ? askServer(credentials, timeout) : CapsReading.NONE;
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(CodexCaps.class).debug("Could not ask for the caps", e);
            return CapsReading.NONE;
        }
    }

    /**
     * Asks {@code codex app-server}, which uses Codex's own login. That program exits when its stdin ends, so stdin
     * stays open until the reply has come.
     */
    private static CapsReading askServer(CodexCredentials credentials, Duration timeout) throws IOException {
        VendorCli cli = credentials.cli();
        List<String> arguments =
                List.of(cli.require().toString(), "app-server", "--disable", "plugins", "--disable", "apps");
        CompletableFuture<CapsReading> reply = new CompletableFuture<>();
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
        return reply.getNow(CapsReading.NONE);
    }

    private record CapsReply(CompletableFuture<CapsReading> caps) implements LineReader.Handler {
        @Override
        public void line(byte[] bytes, int offset, int length) {
            JsonView message = JsonView.of(bytes, offset, length);
            if (Objects.equals(message.get("id").wholeNumber(), 2L)
                    && !message.get("method").exists()) {
                caps.complete(CapsReading.inReply(message.get("result")));
            }
        }

        @Override
        public void tooLong(String head) {}
    }
}
