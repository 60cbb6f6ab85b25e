package dev.agentbridge.core;

import dev.agentbridge.core.plans.PlanState;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How this server stands, for a status report.
 *
 * @param plans one for each account, with the one that this server's environment selects first among its vendor's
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
        List<PlanState> plans,
        boolean paidUsage) {

    public List<PlanState> plansOf(String agent) {
        return plans.stream()
                .filter(plan -> plan.account().vendor().equals(agent))
                .toList();
    }
}
