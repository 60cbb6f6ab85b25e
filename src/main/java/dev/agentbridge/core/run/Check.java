package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.process.Confinement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A {@code verify} command to run.
 *
 * @param agent the agent whose work it checks, which may later read its output
 * @param onArrival the rules as they were before that agent could change them; null if the job has ended
 * @param confinement the sandbox as it was before that agent could change its settings; null to read them now
 * @param ofConfinedWrite true if the write was confined, so that the check is too, whatever the agent's settings say
 */
record Check(
        String command,
        Duration timeout,
        Recipient agent,
        @Nullable DataRules onArrival,
        @Nullable Confinement confinement,
        boolean ofConfinedWrite) {}
