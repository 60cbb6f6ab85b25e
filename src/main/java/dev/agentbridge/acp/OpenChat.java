package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.store.ChatStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A session that the client is using. It holds the stored record, the state that must never be stored (the MCP servers
 * and the permissions that the user granted), and the queue that keeps the session's work in order.
 */
final class OpenChat {
    private final RpcChannel client;
    private final ChatStore store;
    private final Executor workers;
    private final Set<String> grants = ConcurrentHashMap.newKeySet();
    private ChatRecord record;
    private volatile List<McpServer> mcpServers = List.of();
    private CompletableFuture<?> lastWork = CompletableFuture.completedFuture(true);
    /** Completes as {@code lastWork} does, but doesn't wait for the end of a turn that is under way. */
    private CompletableFuture<?> lastStep = lastWork;

    private volatile @Nullable Cancellation turn;
    private volatile @Nullable TurnStream latestStream;

    OpenChat(ChatRecord record, RpcChannel client, ChatStore store, Executor workers) {
        this.record = record;
        this.client = client;
        this.store = store;
        this.workers = workers;
    }

    synchronized ChatRecord record() {
        return record;
    }

    synchronized ChatRecord change(UnaryOperator<ChatRecord> change) {
        record = change.apply(record);
        try {
            store.save(record);
        } catch (IOException e) {
            LoggerFactory.getLogger(OpenChat.class)
                    .warn("The session can't be saved, so it won't outlive this process: {}", e.toString());
        }
        return record;
    }

    ChatHistory history() {
        return new ChatHistory(store.directory(record().id()));
    }

    void replay() {
        TurnStream stream = latestStream;
        if (stream == null) {
            history().replay(this::update, Set.of());
        } else {
            stream.replay(history());
        }
    }

    List<McpServer> mcpServers() {
        return mcpServers;
    }

    /** Adds the credentials of the session's MCP servers to what is hidden, since an agent's tools may print them. */
    Redaction withCredentials(Redaction redaction) {
        Redaction all = redaction;
        for (McpServer server : mcpServers) {
            Map<String, String> named =
                    server instanceof McpServer.Remote remote ? remote.headers() : ((McpServer.Stdio) server).env();
            all = all.and(named, SecretNames::mayBeCredential);
        }
        return all;
    }

    /** Sets the directory and the MCP servers, which the client sends again each time that it opens the session. */
    void attach(Path cwd, List<McpServer> servers) {
        mcpServers = servers;
        change(old -> old.movedTo(cwd));
    }

    /** Returns what the user allowed "for this session". This lasts until the session is closed or the process ends. */
    Set<String> grants() {
        return grants;
    }

    void update(JsonNode update) {
        client.sendNotification(
                "session/update", Json.object().put("sessionId", record().id()).set("update", update));
    }

    CompletableFuture<Map<String, Object>> ask(String method, ObjectNode params) {
        return client.sendRequest(method, params.put("sessionId", record().id()));
    }

    /** Runs the work on a worker thread, after all the work that was queued before it. */
    synchronized void enqueue(Runnable work) {
        lastWork = lastWork.whenCompleteAsync((result, failure) -> work.run(), workers);
        lastStep = lastWork;
    }

    /** Queues a turn. The turn is given a callback, to which it passes its stream once it is under way. */
    synchronized void enqueueTurn(Consumer<Consumer<TurnStream>> work) {
        CompletableFuture<Boolean> underWay = new CompletableFuture<>();
        enqueue(() -> work.accept(stream -> {
            latestStream = stream;
            underWay.complete(true);
        }));
        lastStep = CompletableFuture.anyOf(underWay, lastWork);
    }

    /**
     * Queues work that must not wait for the running turn to end. Opening the session again needs this, because the
     * client may be waiting for that response before it cancels the turn.
     */
    synchronized void enqueueBesideTurn(Runnable work) {
        if (turn == null || turn.isCancelled()) {
            enqueue(work);
        } else {
            lastStep = lastStep.whenCompleteAsync((result, failure) -> work.run(), workers);
            lastWork = CompletableFuture.allOf(lastWork, lastStep);
        }
    }

    synchronized CompletableFuture<?> whenIdle() {
        return lastWork;
    }

    /** Begins a turn. A cancelled turn that is still ending does not prevent this: the new turn queues behind it. */
    synchronized Cancellation beginTurn() {
        if (turn != null && !turn.isCancelled()) {
            throw new RpcError(
                    RpcError.INVALID_REQUEST, "This session is still answering a prompt. Wait for it, or cancel it.");
        }
        turn = new Cancellation();
        return turn;
    }

    void cancelTurn() {
        Cancellation running = turn;
        if (running != null) {
            running.cancel();
        }
    }

    synchronized void endTurn(Cancellation ended) {
        if (ended.equals(turn)) {
            turn = null;
        }
    }
}
