package dev.agentbridge.agents.stream;

import dev.agentbridge.model.Status;
import org.jspecify.annotations.Nullable;

/** What a run's output says about how it went, before the exit code and the clock are considered. */
public sealed interface CliReport {
    /** The CLI said that the turn succeeded. */
    record Answered() implements CliReport {}

    /** The CLI named a failure. */
    record Failed(Status status, String error) implements CliReport {
        public Failed(String error) {
            this(Status.FAILED, error);
        }

        public static Failed atLimit(String agent, String said) {
            return new Failed(Status.USAGE_LIMIT, agent + " said:\n" + TerminalText.ends(said));
        }
    }

    /** The output ends without a result. */
    record Unfinished() implements CliReport {}

    /**
     * The CLI failed before it did any work, so starting it again is safe.
     *
     * @param rejectedSetting the setting that the next start should leave out, or null if the cause was temporary
     */
    record FalseStart(String error, @Nullable String rejectedSetting) implements CliReport {
        public FalseStart(String error) {
            this(error, null);
        }
    }
}
