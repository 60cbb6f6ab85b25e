package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Version;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Exit;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Puts one question to {@code codex app-server}, which uses Codex's own login. */
final class AppServer {
    private static final String MESSAGES = """
            {"id":1,"method":"initialize","params":{"clientInfo":{"name":"agent-bridge","version":"%s"}}}
            {"method":"initialized"}
            {"id":2,%s}
            """;

    private AppServer() {}

    /** What came of a question. {@code value} is what the reader made of the reply's result, if a reply came. */
    record Exchange<T>(Optional<T> value, Course course) {}

    enum Course {
        ANSWERED,
        /** The program ended normally without a reply, which Codex's own server never does. */
        IGNORED,
        /** The program ended with an error before it replied. */
        CRASHED,
        /** The reply was an error, or didn't come in time. */
        FAILED
    }

    /** Returns what {@code read} makes of the reply's result, or empty if no reply comes in time. */
    static <T> Optional<T> ask(
            CodexCredentials credentials, String question, Duration timeout, Function<JsonView, Optional<T>> read)
            throws IOException {
        return exchange(credentials, question, timeout, read).value();
    }

    /**
     * Puts the question. The program exits when its stdin ends, so stdin stays open until the reply has come.
     *
     * @param question the request's method and any params, as members of a JSON object
     */
    static <T> Exchange<T> exchange(
            CodexCredentials credentials, String question, Duration timeout, Function<JsonView, Optional<T>> read)
            throws IOException {
        VendorCli cli = credentials.cli();
        List<String> arguments =
                List.of(cli.require().toString(), "app-server", "--disable", "plugins", "--disable", "apps");
        CompletableFuture<Exchange<T>> reply = new CompletableFuture<>();
        Supervised server = cli.processes()
                .startPeer(
                        new Command(arguments, cli.environment().userHome(), credentials.variables()),
                        new ReplyReader<>(reply, read),
                        Launch.SPARING_NONE);
        server.send(MESSAGES.formatted(Version.NUMBER, question).getBytes(UTF_8));
        Object unused = reply.thenRun(() -> {
            server.closeInput();
            server.finishSoon();
        });
        Exit exit = server.await(timeout, new Cancellation());
        Course unanswered = exit.cause() != Exit.Cause.EXITED
                ? Course.FAILED
                : Objects.equals(exit.code(), 0) ? Course.IGNORED : Course.CRASHED;
        return reply.getNow(new Exchange<>(Optional.empty(), unanswered));
    }

    private record ReplyReader<T>(CompletableFuture<Exchange<T>> reply, Function<JsonView, Optional<T>> read)
            implements LineReader.Handler {
        @Override
        public void line(byte[] bytes, int offset, int length) {
            JsonView message = JsonView.of(bytes, offset, length);
            if (Objects.equals(message.get("id").wholeNumber(), 2L)
                    && !message.get("method").exists()) {
                JsonView result = message.get("result");
                reply.complete(new Exchange<>(read.apply(result), result.exists() ? Course.ANSWERED : Course.FAILED));
            }
        }

        @Override
        public void tooLong(String head) {}
    }
}
