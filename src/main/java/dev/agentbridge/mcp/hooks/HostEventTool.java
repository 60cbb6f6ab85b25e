package dev.agentbridge.mcp.hooks;

import dev.agentbridge.agents.host.HostEvent;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.UnlistedTool;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The tool that a host's hooks call. An empty answer lets the host go on as it would without us. */
public final class HostEventTool implements UnlistedTool {
    private final Bridge bridge;

    /** What the user has agreed to is kept only here, so no argument of a call can claim it, and it ends with the server. */
    private final Map<String, HookedConversation> conversations = new ConcurrentHashMap<>();

    public HostEventTool(Bridge bridge) {
        this.bridge = bridge;
    }

    @Override
    public String name() {
        return HostHooks.TOOL;
    }

    @Override
    public boolean warmUp(String client) {
        Optional<HostHooks> hooks = bridge.hooksOf(client);
        if (hooks.isPresent()) {
            hooks.get().warmUp();
            conversation("", hooks.get()).warmUp();
        }
        return hooks.isPresent();
    }

    @Override
    public String call(Call call) {
        HostHooks hooks = bridge.hooksOf(call.client()).orElse(null);
        Optional<HostEvent> event = hooks == null ? Optional.empty() : hooks.event(call.arguments(), call.meta());
        if (hooks == null || event.isEmpty()) {
            return "";
        }
        return conversation(event.get().conversation(), hooks).on(event.get(), call);
    }

    /** Ends every question and every wait for a reset, which would keep the server alive. */
    public void close() {
        conversations.values().forEach(HookedConversation::abandon);
    }

    private HookedConversation conversation(String id, HostHooks hooks) {
        return conversations.computeIfAbsent(id, any -> new HookedConversation(bridge, hooks));
    }
}
