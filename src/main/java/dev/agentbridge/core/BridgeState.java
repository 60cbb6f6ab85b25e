package dev.agentbridge.core;

import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How this server stands, for a status report.
 *
 * @param caps the last known use of each plan's caps, by agent
 * @param unusualLogins by agent, the folder of each login that is not in its vendor's usual one
 */
public record BridgeState(
        int running,
        int queued,
        int maxConcurrent,
        boolean readOnly,
        Path defaultDirectory,
        Path logFile,
        Map<String, String> defaultModels,
        List<Target> fallback,
        List<ActiveLimit> limits,
        Map<String, List<CapUse>> caps,
        Map<String, Path> unusualLogins,
        boolean paidUsage) {}
