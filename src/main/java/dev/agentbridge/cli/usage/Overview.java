package dev.agentbridge.cli.usage;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.BridgeState;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.plans.PlanState;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.Outcome;
import java.util.List;
import java.util.Optional;

/**
 * All that {@code status} shows, read at one moment.
 *
 * @param queue a sentence on the queue, or empty if there is nothing to say
 */
record Overview(
        BridgeState state,
        List<Plan> plans,
        List<Job> running,
        Optional<String> queue,
        List<Outcome> held,
        List<CopyUse> copies) {
    record Plan(Descriptor vendor, PlanState state) {}

    static Overview read(Invocation invocation) {
        Bridge bridge = invocation.bridge();
        bridge.refreshCaps(/* insists= */ true);
        BridgeState state = bridge.state();
        String host = invocation.host();
        return new Overview(
                state,
                invocation.vendors().listed(invocation.environment()).stream()
                        .flatMap(vendor -> state.plansOf(vendor.name()).stream().map(plan -> new Plan(vendor, plan)))
                        .toList(),
                bridge.runningJobs(),
                bridge.backlog().inShort(host),
                bridge.heldResults().waiting().stream()
                        .filter(job -> bridge.mayShow(job, host))
                        .toList(),
                bridge.copies());
    }
}
