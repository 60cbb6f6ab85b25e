package dev.agentbridge.agents.host;

import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What a host's MCP client can't take, or may not do.
 *
 * @param longestWait a little less than the time after which it drops a call
 * @param cutsInstructions its model sees only the first 250 characters of them
 * @param isReadOnly tells from a call's {@code _meta} that the host itself may not write
 */
public record ClientLimits(Duration longestWait, boolean cutsInstructions, Predicate<Map<String, Object>> isReadOnly) {
    public static final ClientLimits NONE = new ClientLimits(Duration.ofDays(3650), false, meta -> false);
}
