package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.config.Rules;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Sandboxing;
import java.nio.file.Path;

/** Decides whether a request's write is confined, and refuses an agent that can't be. */
record SandboxRule(JobRequest request, Rules user) {

    boolean confines() {
        return request.access().mayWrite()
                && switch (request.sandboxing()) {
                    case USUAL -> user.sandbox() == Rules.ConfinedWrites.ALWAYS;
                    case UNATTENDED, UNKNOWN -> user.sandbox() != Rules.ConfinedWrites.OFF;
                    case WAIVED -> false;
                };
    }

    /** Refuses an agent that has no sandbox at all. It starts no program. */
    void checkQuickly(Agent agent) {
        if (confines() && agent.writeSandbox().isEmpty()) {
            throw refusal(Refusal.Reason.INVALID, agent, "It has no sandbox that agent-bridge can use.");
        }
    }

    /** Refuses an agent whose sandbox doesn't start. One that isn't installed is reported as that when it is launched. */
    void probe(Agent agent, Path directory) {
        if (confines() && agent.installed()) {
            agent.writeSandbox().flatMap(sandbox -> sandbox.fault(directory)).ifPresent(fault -> {
                throw refusal(Refusal.Reason.NO_SANDBOX, agent, fault);
            });
        }
    }

    private Refusal refusal(Refusal.Reason reason, Agent agent, String cause) {
        return new Refusal(
                reason,
                agent.name() + " can't be confined. " + cause
                        + (request.sandboxing() == Sandboxing.USUAL
                                ? " To let it write without a sandbox, change \"sandbox\": \"always\" in " + user.file()
                                        + "."
                                : " To let it write without a sandbox while nobody is watching, queue the task with --unconfined."));
    }
}
