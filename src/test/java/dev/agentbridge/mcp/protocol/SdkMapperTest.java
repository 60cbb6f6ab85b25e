package dev.agentbridge.mcp.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.agentbridge.testing.Jsons;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SdkMapperTest {
    static Stream<Record> everyKindOfMessageThatWeSend() {
        McpSchema.Tool tool = McpSchema.Tool.builder("work", Map.of("type", "object", "required", List.of("a")))
                .description("Works.")
                .annotations(new McpSchema.ToolAnnotations("Work", true, false, true, false))
                .build();
        return Stream.of(
                McpSchema.DiscoverResult.builder(
                                List.of("2026-07-28"),
                                McpSchema.ServerCapabilities.builder()
                                        .tools(false)
                                        .build())
                        .instructions("Be brief.")
                        .ttlMs(0L)
                        .cacheScope(McpSchema.CacheScope.PRIVATE)
                        .build(),
                McpSchema.ListToolsResult.builder(List.of(tool))
                        .ttlMs(0L)
                        .cacheScope(McpSchema.CacheScope.PRIVATE)
                        .build(),
                McpSchema.CallToolResult.builder()
                        .addContent(new McpSchema.TextContent(null, "\"é\"\n😀", null))
                        .isError(true)
                        .meta(Map.of("durationMs", 5L, "totalCostUsd", 0.25))
                        .build(),
                McpSchema.Implementation.builder("agent-bridge", "1").build(),
                new JsonRpc.JSONRPCNotification(
                        "notifications/progress", new McpSchema.ProgressParams("t", 1.0, null, "Reading", null)),
                JsonRpc.JSONRPCResponse.result("id", Map.of()),
                JsonRpc.JSONRPCResponse.error(
                        1,
                        new JsonRpc.JSONRPCResponse.JSONRPCError(
                                -32022, "No", new McpSchema.UnsupportedProtocolVersionData(List.of("a"), "b"))));
    }

    @ParameterizedTest
    @MethodSource("everyKindOfMessageThatWeSend")
    void writesWhatTheSdksOwnMapperWould(Record message) throws IOException {
        String reference = new JacksonMcpJsonMapper(new ObjectMapper()).writeValueAsString(message);

        ByteArrayOutputStream ours = new ByteArrayOutputStream();
        SdkMapper.encode(ours, message);
        assertThat(Jsons.parse(ours.toString(UTF_8))).isEqualTo(Jsons.parse(reference));
    }
}
