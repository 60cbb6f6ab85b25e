package dev.agentbridge.mcp.tool;

import dev.agentbridge.model.Cancellation;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the connection knows about a request besides its content.
 *
 * @param directory where the client works, if it was asked and has left the default directory
 */
public record CallContext(
        Cancellation cancellation, @Nullable Path directory) {}
