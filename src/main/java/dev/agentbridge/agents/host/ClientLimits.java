package dev.agentbridge.agents.host;

import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The restrictions of a host's MCP client.
 *
 * @param longestWait a little less than the time after which the client gives up on a call
 * @param cutsInstructions true if its model sees only the first 250 characters of the server's instructions
 * @param isReadOnly tells from a call's {@code _meta} that the host itself may not write
 */
public record ClientLimits(Duration longestWait, boolean cutsInstructions, Predicate<Map<String, Object>> isReadOnly) {
    public static final ClientLimits NONE = new ClientLimits(Duration.ofDays(3650), false, meta -> false);
}
