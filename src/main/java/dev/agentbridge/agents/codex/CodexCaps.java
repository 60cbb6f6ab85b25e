package dev.agentbridge.agents.codex;

import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Reads how much of each of the plan's caps is used, as Codex itself reports it. */
final class CodexCaps {

    /** How often a run asks. Each question starts a second Codex process, which runs for about a second. */
    static final Duration INTERVAL = Duration.ofSeconds(10);

    private static final Duration TIMEOUT = Duration.ofSeconds(8);
    private static final String QUESTION = "\"method\":\"account/rateLimits/read\"";

    private CodexCaps() {}

    static CapsReading ask(CodexCredentials credentials) {
        return ask(credentials, TIMEOUT);
    }

    /** Returns an empty reading if runs are not on a plan, or if Codex gives no answer in time. */
    static CapsReading ask(CodexCredentials credentials, Duration timeout) {
        try {
            if (!credentials.isOnPlan()) {
                return CapsReading.NONE;
            }
            return AppServer.ask(credentials, QUESTION, timeout, result -> Optional.of(CapsReading.inReply(result)))
                    .orElse(CapsReading.NONE);
        } catch (IOException | Refusal e) {
            LoggerFactory.getLogger(CodexCaps.class).debug("Could not ask for the caps", e);
            return CapsReading.NONE;
        }
    }
}
