package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.RootChooser;
import dev.agentbridge.mcp.tool.Toolbox;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.rpc.WireJson;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Asks a client where it works, for each call that depends on that. The answer can't be kept for later calls, because
 * Claude Code announces no change when it enters a worktree.
 *
 * <p>A client that opened with {@code initialize} is sent a request. The later protocol has no requests from servers,
 * so there the call is answered with the question, and the client repeats the call with its roots.
 */
final class ClientRoots {
    static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final String METHOD = "roots/list";
    private static final String KEY = "roots";
    private static final String RESPONSES = "inputResponses";

    private final RpcChannel client;
    private final Toolbox toolbox;
    private final RootChooser chooser;
    private final Duration patience;
    private boolean offeredAtStart;
    private volatile boolean hasAnswered;
    private volatile boolean hasBeenSilent;

    /** How a request gets the directory that its client has moved to. */
    sealed interface Lookup {
        /** The client need not be asked, or has answered already. */
        record Known(@Nullable Path directory) implements Lookup {}

        /** The client has been asked. {@link #await} waits for its answer. */
        record Asked(CompletableFuture<Map<String, Object>> answer) implements Lookup {}

        /** The request must be answered with this result, after which the client sends it again. */
        record Question(Map<String, Object> result) implements Lookup {}
    }

    ClientRoots(RpcChannel client, Toolbox toolbox, RootChooser chooser, Duration patience) {
        this.client = client;
        this.toolbox = toolbox;
        this.chooser = chooser;
        this.patience = patience;
    }

    /** Must see every request, on the reading thread. */
    Lookup lookUp(String method, Map<String, Object> params) {
        if (method.equals("initialize")) {
            offeredAtStart = offersRoots(params.get("capabilities"));
        }
        Map<String, Object> meta = WireJson.object(params.get("_meta"));
        boolean modern = meta.containsKey(MetaKeys.PROTOCOL_VERSION);
        boolean needed = method.equals("tools/call")
                && (modern ? offersRoots(meta.get(MetaKeys.CLIENT_CAPABILITIES)) : offeredAtStart)
                && chooser.followsClient()
                && toolbox.needsClientsDirectory(
                        String.valueOf(params.get("name")), WireJson.object(params.get("arguments")));
        if (!needed) {
            return new Lookup.Known(null);
        }
        if (!modern) {
            return new Lookup.Asked(client.sendRequest(METHOD, Map.of()).whenComplete((roots, error) -> {
                if (error == null) {
                    hasAnswered = true;
                }
            }));
        }
        return params.containsKey(RESPONSES)
                ? new Lookup.Known(
                        directoryIn(WireJson.object(params.get(RESPONSES)).get(KEY)))
                : new Lookup.Question(
                        Map.of("resultType", "input_required", "inputRequests", Map.of(KEY, Map.of("method", METHOD))));
    }

    /**
     * Waits for the client's answer. A client that has never answered gets the default directory, and delays only its
     * first call much. One that has answered before may have moved since, so its call fails instead.
     */
    @Nullable
    Path await(Lookup.Asked asked) throws InterruptedException {
        Duration limit = hasBeenSilent && !hasAnswered ? patience.dividedBy(20) : patience;
        try {
            return directoryIn(asked.answer().get(limit.toMillis(), TimeUnit.MILLISECONDS));
        } catch (ExecutionException | TimeoutException e) {
            hasBeenSilent = true;
            if (hasAnswered) {
                throw new RpcError(
                        RpcError.INTERNAL,
                        "Your client did not say where it works (roots/list), so nothing was done. Call again, with an absolute cwd or a job's id.");
            }
            return null;
        }
    }

    private static boolean offersRoots(@Nullable Object capabilities) {
        return WireJson.object(capabilities).get("roots") instanceof Map;
    }

    private @Nullable Path directoryIn(@Nullable Object answer) {
        List<?> roots = WireJson.object(answer).get("roots") instanceof List<?> listed ? listed : List.of();
        return chooser.movedTo(roots.stream()
                        .flatMap(root ->
                                folder(String.valueOf(WireJson.object(root).get("uri"))).stream())
                        .toList())
                .orElse(null);
    }

    /** Returns empty for a root that is not a local path, such as an editor's remote workspace. */
    private static Optional<Path> folder(String uri) {
        try {
            // Some clients leave a path's spaces unescaped.
            return uri.startsWith("file:")
                    ? Optional.of(new File(URI.create(uri.replace(" ", "%20"))).toPath())
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
