package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.ConversationCollector;
import java.nio.file.Path;

/**
 * A conversation that a person had with a host.
 *
 * @param directory where it was held, which decides the rules that apply
 */
public record UserConversation(Descriptor host, String id, Path directory, Path file, ConversationCollector collected) {
    static String key(String host, String id) {
        return host + "-" + id;
    }

    String key() {
        return key(host.name(), id);
    }
}
