package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.mcp.tool.Toolbox;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncNotifier;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.feature.McpAsyncTool;
import io.modelcontextprotocol.modern.server.feature.McpAsyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Presents our tools to the SDK in the SDK's types. */
record SdkTools(Toolbox toolbox) implements McpAsyncToolRepository {

    @Override
    public Mono<ToolsPage> list(McpRequestContext context, @Nullable String cursor) {
        return Mono.just(ToolsPage.of(
                toolbox.tools().stream().map(tool -> definition(tool, context)).toList()));
    }

    @Override
    public Mono<McpAsyncTool> find(McpRequestContext context, String name) {
        return Mono.justOrEmpty(toolbox.find(name))
                .map(tool -> McpAsyncTool.of(
                        definition(tool, context),
                        (same, request) -> Mono.just(start(tool, request.arguments(), context))));
    }

    private McpAsyncResponse<McpSchema.CallToolOutcome> start(
            Tool tool, Map<String, Object> arguments, McpRequestContext context) {

        Pending pending = toolbox.start(tool, arguments, client(context), context.meta(), SdkService.callOf(context));
        return McpAsyncResponse.streaming(
                notifier -> Mono.fromCallable(() -> result(pending.finish(progress(notifier)))));
    }

    private static String client(McpRequestContext context) {
        return context.clientInfo() == null
                ? ""
                : Objects.toString(context.clientInfo().name(), "");
    }

    private static Consumer<String> progress(McpAsyncNotifier notifier) {
        AtomicInteger count = new AtomicInteger();
        return message ->
                notifier.progress(count.incrementAndGet(), null, message).subscribe();
    }

    private static McpSchema.Tool definition(Tool tool, McpRequestContext context) {
        Definition definition = tool.definition(client(context));
        return McpSchema.Tool.builder(definition.name(), definition.inputSchema())
                .description(definition.description())
                .annotations(new McpSchema.ToolAnnotations(null, definition.readOnly(), null, null, null))
                .build();
    }

    private static McpSchema.CallToolOutcome result(Reply reply) {
        McpSchema.CallToolResult.Builder result =
                McpSchema.CallToolResult.builder().isError(reply.isError()).meta(reply.meta());
        reply.blocks().forEach(block -> result.addContent(new McpSchema.TextContent(null, block, null)));
        return result.build();
    }
}
