package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps out web pages and the machine's other users. Its error messages never repeat a credential, because a
 * misconfigured client sends its real key.
 */
final class Guard {
    static final int MAX_BODY_BYTES = 32 * 1024 * 1024;

    private static final Pattern BEARER = Pattern.compile("(?i)^Bearer +");

    private final Set<String> hosts;
    private final byte[] token;

    Guard(int port, String token) {
        this.hosts = Set.of(ProxySettings.ADDRESS + ":" + port, "localhost:" + port);
        this.token = token.getBytes(UTF_8);
    }

    /**
     * Rejects requests from web pages. A page that reaches loopback by DNS rebinding sends its own name as the Host,
     * and any other page sends an Origin header.
     */
    void checkSource(Headers headers) {
        List<String> host = headers.getOrDefault("Host", List.of());
        if (host.size() != 1 || !hosts.contains(host.get(0).toLowerCase(Locale.ROOT))) {
            throw new ApiError(
                    ApiError.Kind.PERMISSION, "The Host header must be 127.0.0.1 or localhost, with the proxy's port.");
        }
        if (headers.containsKey("Origin")) {
            throw new ApiError(
                    ApiError.Kind.PERMISSION, "The proxy does not serve browsers: the request has an Origin header.");
        }
    }

    boolean hasToken(Headers headers) {
        Stream<String> bearers = headers.getOrDefault("Authorization", List.of()).stream()
                .map(BEARER::matcher)
                .filter(Matcher::find)
                .map(bearer -> bearer.replaceFirst(""));
        return Stream.concat(headers.getOrDefault("x-api-key", List.of()).stream(), bearers)
                .anyMatch(offered -> MessageDigest.isEqual(offered.getBytes(UTF_8), token));
    }

    void checkToken(Headers headers) {
        if (!hasToken(headers)) {
            throw new ApiError(
                    ApiError.Kind.AUTHENTICATION,
                    "The proxy's token is missing or wrong. Send it as x-api-key or as a bearer token;"
                            + " `agent-bridge proxy --print-env` prints it.");
        }
    }

    /** Reads a JSON body, up to the size limit. The content type is checked because a web form cannot send JSON. */
    static byte[] jsonBody(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getRequestHeaders();
        String type = Objects.requireNonNullElse(headers.getFirst("Content-Type"), "");
        if (!type.split(";", 2)[0].strip().equalsIgnoreCase("application/json")) {
            throw ApiError.invalid("The Content-Type header must be application/json.");
        }
        String declared = Objects.requireNonNullElse(headers.getFirst("Content-Length"), "");
        if (declared.matches("[0-9]{1,18}")) {
            checkSize(Long.parseLong(declared));
        }
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        checkSize(body.length);
        return body;
    }

    private static void checkSize(long bytes) {
        if (bytes > MAX_BODY_BYTES) {
            throw new ApiError(ApiError.Kind.TOO_LARGE, "The request is larger than the limit of 32 MB.");
        }
    }
}
