package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.CallContext;
import dev.agentbridge.rpc.WireJson;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCMessage;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCResponse;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Translates for clients that open with {@code initialize}. The SDK's server knows only the later protocol, in which
 * each request carries its own version and client.
 */
final class InitializeAdapter {
    private static final String MODERN_VERSION = "2026-07-28";
    private static final List<String> VERSIONS = List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");
    private static final List<String> MODERN_FIELDS = List.of("resultType", "ttlMs", "cacheScope");

    private final SdkService modern;
    private final McpSchema.Implementation serverInfo;
    private final UnaryOperator<String> instructions;
    private Map<String, Object> clientInfo = Map.of();
    private String version = MODERN_VERSION;

    InitializeAdapter(SdkService modern, McpSchema.Implementation serverInfo, UnaryOperator<String> instructions) {
        this.modern = modern;
        this.serverInfo = serverInfo;
        this.instructions = instructions;
    }

    McpTransportResponse handle(JSONRPCRequest request, CallContext call) {
        Map<String, Object> params = WireJson.object(request.params());
        if (WireJson.object(params.get("_meta")).containsKey(MetaKeys.PROTOCOL_VERSION)) {
            return withClientsInstructions(modern.handle(request, call), request);
        }
        return switch (request.method()) {
            case "initialize" -> result(request, initialize(params));
            case "ping" -> result(request, Map.of());
            case "server/discover" -> modern.handle(request, call);
            default ->
                downgrade(modern.handle(new JSONRPCRequest(request.method(), request.id(), upgrade(params)), call));
        };
    }

    /** Returns the name of the client that sent a request with these params. */
    String clientOf(Map<String, Object> params) {
        Object info = WireJson.object(params.get("_meta")).getOrDefault(MetaKeys.CLIENT_INFO, clientInfo);
        return Objects.toString(WireJson.object(info).get("name"), "");
    }

    /** MCP 2025-03-26 requires support for batches, and the next version removed them. */
    boolean hasBatches() {
        return version.equals("2025-03-26");
    }

    private Map<String, Object> initialize(Map<String, Object> params) {
        clientInfo = WireJson.object(params.get("clientInfo"));
        String asked = String.valueOf(params.get("protocolVersion"));
        version = VERSIONS.contains(asked) ? asked : VERSIONS.get(0);
        Map<String, Object> result = new LinkedHashMap<>();
        result.put("protocolVersion", version);
        result.put("capabilities", Map.of("tools", Map.of("listChanged", false)));
        result.put("serverInfo", serverInfo);
        result.put("instructions", instructionsFor(clientInfo));
        return result;
    }

    /**
     * Puts this client's own instructions into the response to {@code server/discover}, because the SDK sends every
     * client the same ones.
     */
    private McpTransportResponse withClientsInstructions(McpTransportResponse response, JSONRPCRequest request) {
        if (!request.method().equals("server/discover")
                || !(response instanceof McpTransportResponse.Result found)
                || found.response().error() != null) {
            return response;
        }
        Map<String, Object> meta =
                WireJson.object(WireJson.object(request.params()).get("_meta"));
        Map<String, Object> result =
                new LinkedHashMap<>(WireJson.object(found.response().result()));
        result.put("instructions", instructionsFor(WireJson.object(meta.get(MetaKeys.CLIENT_INFO))));
        return result(request, result);
    }

    private String instructionsFor(Map<String, Object> client) {
        return instructions.apply(Objects.toString(client.get("name"), ""));
    }

    private Map<String, Object> upgrade(Map<String, Object> params) {
        Map<String, Object> meta = new HashMap<>(WireJson.object(params.get("_meta")));
        meta.put(MetaKeys.PROTOCOL_VERSION, MODERN_VERSION);
        meta.put(MetaKeys.CLIENT_CAPABILITIES, Map.of());
        meta.put(MetaKeys.CLIENT_INFO, clientInfo);
        Map<String, Object> upgraded = new HashMap<>(params);
        upgraded.put("_meta", meta);
        return upgraded;
    }

    private static McpTransportResponse downgrade(McpTransportResponse response) {
        if (response instanceof McpTransportResponse.Streaming stream) {
            return McpTransportResponse.streaming(stream.messages()
                    .<JSONRPCMessage>map(
                            message -> message instanceof JSONRPCResponse last ? withoutModernFields(last) : message));
        }
        return response instanceof McpTransportResponse.Result result
                ? McpTransportResponse.result(withoutModernFields(result.response()))
                : response;
    }

    private static JSONRPCResponse withoutModernFields(JSONRPCResponse response) {
        if (response.error() != null) {
            return response;
        }
        Map<String, Object> result = new LinkedHashMap<>(WireJson.object(response.result()));
        MODERN_FIELDS.forEach(result::remove);
        Map<String, Object> meta = new LinkedHashMap<>(WireJson.object(result.remove("_meta")));
        meta.remove(MetaKeys.SERVER_INFO);
        if (!meta.isEmpty()) {
            result.put("_meta", meta);
        }
        return JSONRPCResponse.result(response.id(), result);
    }

    private static McpTransportResponse result(JSONRPCRequest request, Map<String, Object> result) {
        return McpTransportResponse.result(JSONRPCResponse.result(request.id(), result));
    }
}
