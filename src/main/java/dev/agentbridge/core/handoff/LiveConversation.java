package dev.agentbridge.core.handoff;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A conversation that is going on in a host, as the host's plugin describes it.
 *
 * @param file where the host saves it, which may not exist yet
 * @param lastRow the id of its newest row, which the file may not hold yet
 * @param planning whether it is in the host's plan mode; null if the plugin doesn't know
 */
public record LiveConversation(
        String host,
        String id,
        Path directory,
        Path file,
        String lastRow,
        @Nullable Boolean planning) {}
