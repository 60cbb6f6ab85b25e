package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.Version;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.McpServer;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.rpc.RpcChannel;
import dev.agentbridge.rpc.RpcChannel.Request;
import dev.agentbridge.rpc.RpcError;
import dev.agentbridge.rpc.WireJson;
import dev.agentbridge.store.ChatRecord;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles the ACP methods. They take effect in the order in which the client sent them, and only work that has to wait
 * moves to other threads.
 */
final class Methods implements RpcChannel.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Methods.class);

    private final RpcChannel client;
    private final Bridge bridge;
    private final AcpSettings settings;
    private final Chats chats;
    private final ConfigOptions options;
    private final Map<String, Cancellation> promptsById = new ConcurrentHashMap<>();

    Methods(RpcChannel client, Bridge bridge, AcpSettings settings, Chats chats, ConfigOptions options) {
        this.client = client;
        this.bridge = bridge;
        this.settings = settings;
        this.chats = chats;
        this.options = options;
    }

    @Override
    public void request(Request request) {
        LOG.debug("Received {}", Excerpts.oneLine(request.method(), 80));
        JsonNode params = Json.mapper().valueToTree(WireJson.object(request.params()));
        switch (request.method()) {
            case "initialize" -> client.answer(request, this::capabilities);
            case "session/new" -> open(request, params, chats::create, Methods::introduce);
            case "session/load" -> open(request, params, cwd -> chats.reopen(sessionId(params)), Methods::replay);
            case "session/resume" ->
                open(request, params, cwd -> chats.reopen(sessionId(params)), chat -> Json.object());
            case "session/list" -> client.answer(request, () -> chats.list(params));
            case "session/close" -> chats.close(sessionId(params), () -> client.answer(request, Json::object));
            case "session/delete" -> delete(request, sessionId(params));
            case "session/set_mode" ->
                client.answer(request, () -> {
                    pick(params, "mode", params.path("modeId"));
                    return Json.object();
                });
            // This method has been removed from the specification, but clients still send it.
            case "session/set_model" ->
                client.answer(request, () -> {
                    ObjectNode all = pick(params, "model", params.path("modelId"));
                    chats.get(sessionId(params))
                            .update(Updates.of("config_option_update").setAll(all));
                    return Json.object();
                });
            case "session/set_config_option" ->
                client.answer(request, () -> pick(params, Params.text(params, "configId"), params.path("value")));
            case "session/prompt" -> prompt(request, params);
            default ->
                throw new RpcError(
                        RpcError.UNKNOWN_METHOD,
                        "agent-bridge has no method \"" + Excerpts.oneLine(request.method(), 80) + "\".");
        }
    }

    @Override
    public void notification(String method, Map<String, Object> params) {
        if (method.equals("session/cancel")) {
            chats.ifOpen(String.valueOf(params.get("sessionId"))).ifPresent(OpenChat::cancelTurn);
        } else if (method.equals("$/cancel_request")) {
            Optional.ofNullable(promptsById.get(String.valueOf(params.get("requestId"))))
                    .ifPresent(Cancellation::cancel);
        }
    }

    /** We answer with version 1 whichever version the client offers. A client that does not support it disconnects. */
    private ObjectNode capabilities() {
        ObjectNode result = Json.object().put("protocolVersion", 1);
        result.putObject("agentInfo").put("name", "agent-bridge").put("version", Version.NUMBER);
        result.putArray("authMethods");
        ObjectNode agent = result.putObject("agentCapabilities").put("loadSession", true);
        agent.putObject("promptCapabilities").put("image", true).put("embeddedContext", true);
        agent.putObject("mcpCapabilities")
                .put("http", true)
                .put("sse", !settings.agent().has(Descriptor.Trait.LACKS_SSE));
        List.of("list", "resume", "close", "delete").forEach(agent.putObject("sessionCapabilities")::putObject);
        return result;
    }

    private void open(
            Request request, JsonNode params, Function<Path, OpenChat> find, Function<OpenChat, ObjectNode> greet) {
        Path cwd = Params.cwd(params);
        if (!Files.isDirectory(cwd)) {
            throw new Refusal("\"cwd\" must be an existing directory, and " + cwd + " is not.");
        }
        List<McpServer> servers = Params.mcpServers(params);
        OpenChat chat = find.apply(cwd);
        chat.enqueueBesideTurn(() -> client.answer(request, () -> {
            chat.attach(cwd, servers);
            ObjectNode result = greet.apply(chat);
            options.refreshModels();
            return result.setAll(options.describe(chat.record()));
        }));
    }

    private static ObjectNode introduce(OpenChat chat) {
        return Json.object().put("sessionId", chat.record().id());
    }

    private static ObjectNode replay(OpenChat chat) {
        chat.replay();
        if (chat.record().title() != null) {
            chat.update(Updates.info(chat.record()));
        }
        return Json.object();
    }

    private void delete(Request request, String id) {
        chats.close(
                id,
                () -> client.answer(request, () -> {
                    chats.delete(id);
                    return Json.object();
                }));
    }

    /**
     * Applies the user's choice from a menu. A client shows either modes or config options, so a change of mode is
     * announced in both forms.
     */
    private ObjectNode pick(JsonNode params, String option, JsonNode value) {
        OpenChat chat = chats.get(sessionId(params));
        ChatRecord choices = chat.change(old -> options.pick(old, option, value));
        ObjectNode all = Json.object().set("configOptions", options.list(choices));
        if (option.equals("mode")) {
            chat.update(Updates.of("current_mode_update")
                    .put("currentModeId", ChatMode.of(choices).id()));
            chat.update(Updates.of("config_option_update").setAll(all));
        }
        return all;
    }

    private void prompt(Request request, JsonNode params) {
        OpenChat chat = chats.get(sessionId(params));
        List<JsonNode> blocks = Params.list(params, "prompt");
        ChatRecord choices = chat.record();
        Cancellation cancellation = chat.beginTurn();
        String id = String.valueOf(request.id());
        promptsById.put(id, cancellation);
        chat.enqueueTurn(underWay -> client.answer(request, () -> {
            try {
                return new Turn(bridge, settings, chat, choices, cancellation).run(blocks, underWay);
            } finally {
                // This must happen before the response is sent, because the client may then prompt again at once.
                promptsById.remove(id, cancellation);
                chat.endTurn(cancellation);
            }
        }));
    }

    private static String sessionId(JsonNode params) {
        return Params.text(params, "sessionId");
    }
}
