package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A conversation that a person had with a host.
 *
 * @param directory where it was held, which decides the rules that apply
 * @param unreadRows the numbers of the rows in its file that were too large to read
 */
public record UserConversation(
        Descriptor host, String id, Path directory, Path file, ConversationCollector collected, List<Long> unreadRows) {
    static String key(String host, String id) {
        return host + "-" + id;
    }

    String key() {
        return key(host.name(), id);
    }

    /** Names what could not be read after the first {@code rowsSent} rows, as a part of a sentence. */
    Optional<String> unreadAfter(long rowsSent) {
        long count = unreadRows.stream().filter(row -> row > rowsSent).count();
        return count == 0
                ? Optional.empty()
                : Optional.of(Excerpts.count(count, "line") + " of the conversation's file that "
                        + (count == 1 ? "was" : "were") + " too large to read");
    }
}
