package dev.agentbridge.mcp.protocol;

import dev.agentbridge.mcp.tool.UnlistedTool;
import dev.agentbridge.mcp.tool.UnlistedTool.Answer;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.rpc.WireJson;
import io.modelcontextprotocol.modern.McpSchema.MetaKeys;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the {@link UnlistedTool}, and carries its questions to the user by elicitation.
 *
 * <p>A client that opened with {@code initialize} is sent the question as a request. The later protocol has no requests
 * from servers, so there the call is answered with the question, and the client repeats the call with the user's answer.
 * The tool sees one call either way, because its thread waits for the repeat and then answers that.
 */
final class UnlistedCalls {
    private static final String METHOD = "elicitation/create";
    private static final String KEY = "choice";
    private static final String STATE = "requestState";

    private final UnlistedTool tool;
    private final RpcChannel client;

    /** The calls that wait to be repeated, under a random name that only the client was told. */
    private final Map<String, Consumer<Request>> asking = new ConcurrentHashMap<>();

    /** One {@code tools/call}. {@code reply} takes its result. */
    record Request(Map<String, Object> params, Cancellation cancellation, Consumer<Map<String, Object>> reply) {
        Map<String, Object> meta() {
            return WireJson.object(params.get("_meta"));
        }

        boolean isModern() {
            return meta().containsKey(MetaKeys.PROTOCOL_VERSION);
        }
    }

    UnlistedCalls(UnlistedTool tool, RpcChannel client) {
        this.tool = tool;
        this.client = client;
    }

    boolean takes(String method, Map<String, Object> params) {
        return method.equals("tools/call") && tool.name().equals(params.get("name"));
    }

    void warmUp(String clientName) {
        if (tool.warmUp(clientName)) {
            // A call without arguments does nothing but load this class's own code.
            serve(new Request(Map.of(), new Cancellation(), result -> {}), clientName);
        }
    }

    /** Returns when the tool has finished, or at once for a request that only brings the answer to a question. */
    void serve(Request request, String clientName) {
        if (request.params().get(STATE) instanceof String state) {
            Consumer<Request> waiting = asking.remove(state);
            if (waiting == null) {
                throw new RpcError(RpcError.INVALID_PARAMS, "This requestState belongs to no open question.");
            }
            waiting.accept(request);
        } else {
            new Running(request).run(clientName);
        }
    }

    private final class Running implements UnlistedTool.User {
        private final Cancellation cancellation = new Cancellation();
        private final Request first;

        /** The request that is owed a result. It is null while the client holds a question in place of one. */
        private @Nullable Request open;

        Running(Request first) {
            this.first = first;
            this.open = first;
            first.cancellation().onCancel(cancellation::cancel);
        }

        void run(String clientName) {
            String text = tool.call(new UnlistedTool.Call(
                    clientName, WireJson.object(first.params().get("arguments")), first.meta(), this, cancellation));
            List<Object> content = List.of(Map.of("type", "text", "text", text));
            if (open != null) {
                open.reply()
                        .accept(
                                first.isModern()
                                        ? Map.of("resultType", "complete", "content", content)
                                        : Map.of("content", content));
            }
        }

        @Override
        public Answer choose(String title, String question, List<String> choices) {
            if (open == null || cancellation.isCancelled()) {
                return new Answer.Dismissed();
            }
            Map<String, Object> field = Map.of("type", "string", "title", title, "enum", choices);
            Map<String, Object> form = Map.of(
                    "message",
                    question,
                    "requestedSchema",
                    Map.of("type", "object", "properties", Map.of(KEY, field), "required", List.of(KEY)));
            Map<String, Object> answer = first.isModern() ? askInResult(open, form) : askByRequest(form);
            int index = choices.indexOf(
                    String.valueOf(WireJson.object(answer.get("content")).get(KEY)));
            if (cancellation.isCancelled() || "cancel".equals(answer.get("action"))) {
                return new Answer.Dismissed();
            }
            return "accept".equals(answer.get("action")) && index >= 0
                    ? new Answer.Chosen(index)
                    : new Answer.Declined();
        }

        /** A client that can't ask its user answers with an error, which counts as declining. */
        private Map<String, Object> askByRequest(Map<String, Object> form) {
            CompletableFuture<Map<String, Object>> answer =
                    client.sendRequest(METHOD, form).exceptionally(error -> Map.of());
            cancellation.onCancel(() -> answer.complete(Map.of()));
            return answer.join();
        }

        private Map<String, Object> askInResult(Request asked, Map<String, Object> form) {
            if (!WireJson.object(first.meta().get(MetaKeys.CLIENT_CAPABILITIES)).containsKey("elicitation")) {
                return Map.of();
            }
            String state = UUID.randomUUID().toString();
            CompletableFuture<@Nullable Request> repeat = new CompletableFuture<>();
            asking.put(state, repeat::complete);
            cancellation.onCancel(() -> {
                if (asking.remove(state) != null) {
                    repeat.complete(null);
                }
            });
            asked.reply()
                    .accept(Map.of(
                            "resultType",
                            "input_required",
                            STATE,
                            state,
                            "inputRequests",
                            Map.of(KEY, Map.of("method", METHOD, "params", form))));
            open = repeat.join();
            if (open == null) {
                return Map.of();
            }
            open.cancellation().onCancel(cancellation::cancel);
            return WireJson.object(
                    WireJson.object(open.params().get("inputResponses")).get(KEY));
        }
    }
}
