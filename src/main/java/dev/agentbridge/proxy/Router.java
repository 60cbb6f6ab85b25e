package dev.agentbridge.proxy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.agentbridge.config.Version;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.Map;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks every request and passes it to its route. We compare paths ourselves because the JDK matches by prefix. */
final class Router implements HttpHandler {
    private static final Logger LOG = LoggerFactory.getLogger(Router.class);

    private static final String ONE_MODEL = "/v1/models/";

    private final ProxySettings settings;
    private final Guard guard;
    private final StallGuard stalls;
    private final Console console;
    private final MessagesRoute messages;
    private final Models models;

    Router(
            ProxySettings settings,
            Guard guard,
            StallGuard stalls,
            Console console,
            MessagesRoute messages,
            Models models) {
        this.settings = settings;
        this.guard = guard;
        this.stalls = stalls;
        this.console = console;
        this.messages = messages;
        this.models = models;
    }

    private record Route(String method, Action action) {}

    private interface Action {
        void serve(HttpExchange exchange, HttpReply reply) throws IOException, InterruptedException;
    }

    /** Handles one request. An IOException is left to the server, which then drops the connection. */
    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (HttpReply reply = new HttpReply(exchange, stalls)) {
            try {
                route(exchange, reply).serve(exchange, reply);
            } catch (RuntimeException e) {
                ApiError error = asApiError(e);
                // Claude Code opens its connection with a HEAD request and ignores the answer, so that isn't shown.
                if (!exchange.getRequestMethod().equals("HEAD")) {
                    console.line(error.kind().status + " for " + exchange.getRequestMethod() + " " + path(exchange)
                            + ": " + error.reason());
                }
                reply.error(error);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Map<String, Route> routes() {
        return Map.of(
                "/v1/messages",
                new Route("POST", messages::serve),
                "/v1/messages/count_tokens",
                new Route("POST", Router::countTokens),
                "/v1/models",
                new Route("GET", (exchange, reply) -> reply.json(models.page())),
                ONE_MODEL + "ID",
                new Route("GET", this::model),
                "/health",
                new Route("GET", this::health));
    }

    private Action route(HttpExchange exchange, HttpReply reply) {
        Headers headers = exchange.getRequestHeaders();
        String path = path(exchange);
        guard.checkSource(headers);
        if (!path.equals("/health")) {
            guard.checkToken(headers);
        }
        Route route = routes().get(path.startsWith(ONE_MODEL) ? ONE_MODEL + "ID" : path);
        if (route == null) {
            throw new ApiError(
                    ApiError.Kind.NOT_FOUND,
                    "The proxy serves " + String.join(", ", new TreeSet<>(routes().keySet()))
                            + ". A client's base URL must end at the port, without /v1.");
        }
        if (!route.method().equals(exchange.getRequestMethod().replace("HEAD", "GET"))) {
            reply.header("Allow", route.method());
            throw new ApiError(ApiError.Kind.WRONG_METHOD, path + " takes only " + route.method() + ".");
        }
        return route.action();
    }

    private void model(HttpExchange exchange, HttpReply reply) throws IOException {
        reply.json(
                models.find(String.valueOf(exchange.getRequestURI().getPath()).substring(ONE_MODEL.length())));
    }

    private void health(HttpExchange exchange, HttpReply reply) throws IOException {
        ObjectNode health = Json.object().put("ok", true);
        if (guard.hasToken(exchange.getRequestHeaders())) {
            health.put("version", Version.NUMBER)
                    .put("workspace", settings.base().toString())
                    .put("mode", settings.mode().wireName())
                    .put("force", settings.force())
                    .put("defaultModel", settings.defaultModel());
        }
        reply.json(health);
    }

    private static void countTokens(HttpExchange exchange, HttpReply reply) throws IOException {
        FlatConversation conversation = MessageRequest.conversation(Guard.jsonBody(exchange));
        reply.json(Json.object().put("input_tokens", conversation.estimatedTokens()));
    }

    private static String path(HttpExchange exchange) {
        return String.valueOf(exchange.getRequestURI().getRawPath());
    }

    private static ApiError asApiError(RuntimeException e) {
        if (e instanceof ApiError error) {
            return error;
        }
        if (e instanceof Refusal refusal) {
            return ApiError.invalid(refusal.getMessage());
        }
        LOG.error("A request failed", e);
        return new ApiError(ApiError.Kind.FAILED, "The proxy failed on this request. Its terminal shows why.");
    }
}
