package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Version;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Asks {@code codex app-server} whether the user has trusted our hooks, since only Codex can check its hashes. */
final class HookListing implements LineReader.Handler {
    private static final Duration TIMEOUT = Duration.ofSeconds(12);
    private static final String QUESTION = """
            {"id":1,"method":"initialize","params":{"clientInfo":{"name":"agent-bridge","version":"%s"}}}
            {"method":"initialized"}
            {"id":2,"method":"hooks/list","params":{"cwds":[]}}
            """;

    private final CompletableFuture<Optional<List<Listed>>> reply = new CompletableFuture<>();

    /** One of our hooks, as Codex has loaded it. */
    record Listed(boolean enabled, boolean trusted) {}

    private HookListing() {}

    /** Returns empty if Codex gives no list. */
    static Optional<List<Listed>> ask(HostSetup setup, Path cli, Map<String, String> variables) throws IOException {
        HookListing listing = new HookListing();
        List<String> arguments = List.of(cli.toString(), "app-server", "--disable", "plugins", "--disable", "apps");
        Supervised server = setup.processes()
                .startPeer(
                        new Command(arguments, setup.environment().userHome(), variables),
                        listing,
                        Launch.SPARING_NONE);
        server.send(QUESTION.formatted(Version.NUMBER).getBytes(UTF_8));
        Object unused = listing.reply.thenRun(() -> {
            server.closeInput();
            server.finishSoon();
        });
        server.await(TIMEOUT, new Cancellation());
        return listing.reply.getNow(Optional.empty());
    }

    @Override
    public void line(byte[] bytes, int offset, int length) {
        JsonView message = JsonView.of(bytes, offset, length);
        if (!Objects.equals(message.get("id").wholeNumber(), 2L)
                || message.get("method").exists()) {
            return;
        }
        List<Listed> ours = new ArrayList<>();
        JsonView folders = message.get("result").get("data");
        folders.forEachElement(folder -> folder.get("hooks").forEachElement(hook -> {
            if (hook.get("server").is(Layout.SERVER_NAME) && hook.get("tool").is(HostHooks.TOOL)) {
                ours.add(new Listed(
                        hook.get("enabled").isTrue(), hook.get("trustStatus").is("trusted")));
            }
        }));
        reply.complete(folders.exists() ? Optional.of(ours) : Optional.empty());
    }

    @Override
    public void tooLong(String head) {}
}
