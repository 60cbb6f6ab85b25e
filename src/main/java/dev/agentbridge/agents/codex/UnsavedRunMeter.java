package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.PaidUsage;
import java.util.List;

/**
 * Watches the caps during a run whose session is not saved. Such a run has no file for {@link SessionMeter} to read, so
 * Codex is asked now and then. A run that goes on although a cap is used up must be spending credits.
 */
record UnsavedRunMeter(AgentRun run, CodexCredentials credentials) {
    void watch() {
        run.watch(CodexCaps.INTERVAL, () -> {
            if (read().stream().anyMatch(CapUse::isSpent)) {
                run.stopUnlessAllowedToPay();
            }
        });
    }

    /** Takes a last reading, for the receipt and for later calls. */
    void report() {
        run.transcript().ending().caps(read());
    }

    private List<CapUse> read() {
        CapsReading reading = CodexCaps.ask(credentials);
        List<CapUse> spent = reading.spentOfPlan();
        if (!spent.isEmpty()) {
            run.billed(new PaidUsage(true, CapUse.lastReset(spent).orElse(null), false));
        }
        return reading.plan();
    }
}
