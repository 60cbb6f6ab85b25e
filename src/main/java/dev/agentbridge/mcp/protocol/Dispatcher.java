package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.CallContext;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.rpc.WireJson;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCMessage;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives every request one reply, unless it is cancelled. A request starts on the reading thread, so that jobs are
 * queued in the order in which they arrived. It then continues on a thread of its own, so that waiting calls never
 * delay another call. A call that must first learn its client's roots starts on its own thread, and later calls wait
 * for it to start.
 */
final class Dispatcher implements RpcChannel.Receiver {
    private final InitializeAdapter service;
    private final RpcChannel client;
    private final ClientRoots roots;
    private final UnlistedCalls unlisted;
    private final Map<Object, Cancellation> inFlight = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Daemons.named("mcp-call"));

    /** Completes when the last call that could not start on the reading thread has started. */
    private CompletableFuture<Void> lastStart = CompletableFuture.completedFuture(null);

    Dispatcher(InitializeAdapter service, RpcChannel client, ClientRoots roots, UnlistedCalls unlisted) {
        this.unlisted = unlisted;
        this.roots = roots;
        this.service = service;
        this.client = client;
    }

    @Override
    public void request(RpcChannel.Request request) {
        Object id = request.id();
        if (!(id instanceof String || id instanceof Integer || id instanceof Long)) {
            RpcError error =
                    new RpcError(RpcError.INVALID_REQUEST, "A request's id must be a string or a whole number.");
            client.fail(new RpcChannel.Request(null, request.method(), null, request.replyTo()), error);
            return;
        }
        if (request.params() != null && !(request.params() instanceof Map)) {
            throw new RpcError(RpcError.INVALID_REQUEST, "A request's params must be an object.");
        }
        Exchange exchange = new Exchange(id, request);
        if (inFlight.putIfAbsent(id, exchange.cancellation) != null) {
            throw new RpcError(RpcError.INVALID_REQUEST, "This id belongs to a request that is still running.");
        }
        exchange.failOnError(exchange::start);
        if (request.method().equals("tools/list")) {
            String clientName = service.clientOf(WireJson.object(request.params()));
            threads.execute(() -> unlisted.warmUp(clientName));
        }
    }

    @Override
    public void notification(String method, Map<String, Object> params) {
        Object id = method.equals("notifications/cancelled") ? params.get("requestId") : null;
        Optional.ofNullable(id).map(inFlight::remove).ifPresent(Cancellation::cancel);
    }

    @Override
    public boolean takesBatches() {
        return service.hasBatches();
    }

    /** Waits for the calls in flight to send their replies. */
    void drain(Duration limit) throws InterruptedException {
        threads.shutdown();
        threads.awaitTermination(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    private final class Exchange {
        private final Cancellation cancellation = new Cancellation();
        private final Object id;
        private final RpcChannel.Request request;

        Exchange(Object id, RpcChannel.Request request) {
            this.id = id;
            this.request = request;
        }

        void start() {
            Map<String, Object> params = WireJson.object(request.params());
            if (unlisted.takes(request.method(), params)) {
                UnlistedCalls.Request call = new UnlistedCalls.Request(
                        params, cancellation, result -> deliver(JSONRPCResponse.result(id, result)));
                String clientName = service.clientOf(params);
                threads.execute(() -> failOnError(() -> unlisted.serve(call, clientName)));
                return;
            }
            ClientRoots.Lookup lookup = roots.lookUp(request.method(), params);
            if (lookup instanceof ClientRoots.Lookup.Question question) {
                deliver(JSONRPCResponse.result(id, question.result()));
            } else if (lookup instanceof ClientRoots.Lookup.Known known
                    && (lastStart.isDone() || !request.method().equals("tools/call"))) {
                respond(handle(known.directory()), threads);
            } else {
                CompletableFuture<Void> earlier = lastStart;
                CompletableFuture<Void> started = new CompletableFuture<>();
                lastStart = started;
                threads.execute(
                        () -> failOnError(() -> respond(handleInTurn(lookup, earlier, started), Runnable::run)));
            }
        }

        private McpTransportResponse handleInTurn(
                ClientRoots.Lookup lookup, CompletableFuture<Void> earlier, CompletableFuture<Void> started) {
            try {
                Path directory = lookup instanceof ClientRoots.Lookup.Asked asked
                        ? roots.await(asked)
                        : ((ClientRoots.Lookup.Known) lookup).directory();
                earlier.join();
                if (cancellation.isCancelled()) {
                    throw new CancellationException();
                }
                return handle(directory);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException(e);
            } finally {
                // Even a call that fails must not let later calls overtake an earlier one.
                earlier.join();
                started.complete(null);
            }
        }

        private McpTransportResponse handle(@Nullable Path directory) {
            return service.handle(
                    new JSONRPCRequest(request.method(), id, WireJson.object(request.params())),
                    new CallContext(cancellation, directory));
        }

        private void respond(McpTransportResponse response, Executor waiting) {
            if (response instanceof McpTransportResponse.Streaming stream) {
                waiting.execute(() -> failOnError(
                        () -> stream.messages().doOnNext(this::deliver).blockLast()));
            } else if (response instanceof McpTransportResponse.Result result) {
                deliver(result.response());
            } else {
                deliver(((McpTransportResponse.Error) response).response());
            }
        }

        void failOnError(Runnable step) {
            try {
                step.run();
            } catch (Throwable e) {
                inFlight.remove(id, cancellation);
                if (cancellation.isCancelled()) {
                    request.replyTo().settle(null);
                } else {
                    client.fail(request, e);
                }
            }
        }

        private void deliver(JSONRPCMessage message) {
            // The id is released before the reply is sent, because the client may reuse it at once.
            if (message instanceof JSONRPCResponse) {
                inFlight.remove(id, cancellation);
                request.replyTo().settle(cancellation.isCancelled() ? null : message);
            } else if (!cancellation.isCancelled()) {
                client.send(message);
            }
        }
    }
}
