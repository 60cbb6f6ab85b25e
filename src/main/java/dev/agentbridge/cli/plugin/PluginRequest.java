package dev.agentbridge.cli.plugin;

import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a host's plugin sends on stdin. A plugin that is still running may be older than this jar, so only add to it.
 *
 * @param lastRow the newest row, which the file may not hold yet
 * @param planning null when the plugin doesn't know the mode
 * @param certain whether the plugin knows that the failure was a usage limit
 * @param prompted whether a person began the turn
 * @param resetsAt of the cap that is used up, if one is
 * @param agent what the user has agreed to, with {@code write}
 */
public record PluginRequest(
        String host,
        String conversation,
        Path directory,
        Path file,
        String lastRow,
        @Nullable Boolean planning,
        boolean certain,
        boolean prompted,
        @Nullable Instant resetsAt,
        @Nullable Instant answeredAt,
        @Nullable String agent,
        boolean write,
        @Nullable String task,
        boolean background) {
    Target target() {
        return Target.parse(Objects.toString(agent, ""));
    }

    Access access() {
        return write ? Access.FULL : Access.READ;
    }

    Path realDirectory() {
        return Folders.real(directory);
    }

    UserConversation read(HandOffs handOffs) throws IOException, InterruptedException {
        UserConversation found = handOffs.finder().live(host, conversation, realDirectory(), file, lastRow);
        if (planning != null) {
            found.collected().setPlanning(planning);
        }
        return found;
    }
}
