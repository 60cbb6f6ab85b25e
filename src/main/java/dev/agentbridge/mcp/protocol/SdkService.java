package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.CallContext;
import dev.agentbridge.mcp.tool.Toolbox;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import io.modelcontextprotocol.modern.JsonRpc.JSONRPCRequest;
import io.modelcontextprotocol.modern.McpException;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpHeaders;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.modelcontextprotocol.modern.server.RequestStateCodec;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import java.util.Map;

/** The SDK's server, set up without the schema validator and the cipher that it would load by default. */
final class SdkService {
    private static final String CALL = "agent-bridge/call";

    /**
     * Accepts everything. Tools check their own arguments, because they accept more than their schemas say, and they
     * log what they refuse.
     */
    private static final JsonSchemaValidator UNCHECKED =
            (schema, arguments) -> JsonSchemaValidator.ValidationResponse.asValid(null);

    private final McpServer server;

    SdkService(Toolbox toolbox, McpSchema.Implementation serverInfo, String instructions) {
        SdkMapper mapper = new SdkMapper();
        server = McpServer.builder()
                .serverInfo(serverInfo)
                .instructions(instructions)
                .jsonMapper(mapper)
                .requestStateCodec(new NoRequestState())
                .feature(
                        ToolsFeature.ofAsync(new SdkTools(toolbox), mapper, UNCHECKED, 0, McpSchema.CacheScope.PRIVATE))
                .build();
    }

    static CallContext callOf(McpRequestContext context) {
        return (CallContext) context.transportContext().get(CALL);
    }

    /** Returns either a finished response, or a stream that blocks the subscribing thread while it waits for one. */
    McpTransportResponse handle(JSONRPCRequest request, CallContext call) {
        McpTransportContext context = McpTransportContext.create(
                Map.of(McpHeaders.TRANSPORT_CONTEXT_KEY, McpHeaders.NOT_MIRRORED, CALL, call));
        return server.handle(context, request).toFuture().join();
    }

    /** No tool asks the client for more input, so there is never a state to carry between requests. */
    private static final class NoRequestState implements RequestStateCodec {
        @Override
        public String seal(McpRequestContext context, String state) {
            throw new UnsupportedOperationException("No tool has request state");
        }

        @Override
        public String open(McpRequestContext context, String sealed) {
            throw McpException.invalidParams("This server issues no requestState.");
        }
    }
}
