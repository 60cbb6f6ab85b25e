package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.PaidUsage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Watches the caps during a run whose session is not saved. Such a run has no file for {@link SessionMeter} to read, so
 * Codex is asked now and then. A run that goes on although a cap is used up must be spending credits.
 */
record UnsavedRunMeter(AgentRun run, CodexCredentials credentials) {
    /** Each query starts a second Codex process, which runs for about a second. */
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    void watch() {
        run.watch(INTERVAL, () -> {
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
        try {
            List<CapUse> caps = CodexCaps.ask(credentials);
            List<CapUse> spent = caps.stream().filter(CapUse::isSpent).toList();
            if (!spent.isEmpty()) {
                run.billed(new PaidUsage(true, CapUse.lastReset(spent).orElse(null), false));
            }
            return caps;
        } catch (IOException e) {
            LoggerFactory.getLogger(UnsavedRunMeter.class).debug("Could not ask for the caps", e);
            return List.of();
        }
    }
}
