package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.json.JsonView;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Asks {@code codex app-server} whether the user has trusted our hooks, since only Codex can check its hashes. */
final class HookListing {
    private static final Duration TIMEOUT = Duration.ofSeconds(12);
    private static final String QUESTION = "\"method\":\"hooks/list\",\"params\":{\"cwds\":[]}";

    /** One of our hooks, as Codex has loaded it. */
    record Listed(boolean enabled, boolean trusted) {}

    private HookListing() {}

    /** Returns empty if Codex gives no list. */
    static Optional<List<Listed>> ask(CodexCredentials credentials) throws IOException {
        return AppServer.ask(credentials, QUESTION, TIMEOUT, HookListing::oursIn);
    }

    private static Optional<List<Listed>> oursIn(JsonView result) {
        List<Listed> ours = new ArrayList<>();
        JsonView folders = result.get("data");
        folders.forEachElement(folder -> folder.get("hooks").forEachElement(hook -> {
            if (hook.get("server").is(Layout.SERVER_NAME) && hook.get("tool").is(HostHooks.TOOL)) {
                ours.add(new Listed(
                        hook.get("enabled").isTrue(), hook.get("trustStatus").is("trusted")));
            }
        }));
        return folders.exists() ? Optional.of(ours) : Optional.empty();
    }
}
