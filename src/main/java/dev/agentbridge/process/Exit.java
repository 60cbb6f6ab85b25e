package dev.agentbridge.process;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a supervised program ended.
 *
 * @param code the exit code, or null if the program did not exit by itself
 * @param stderr the start and the end of what it wrote to stderr
 * @param ended the processes that it had started and that we had to end
 */
public record Exit(Cause cause, @Nullable Integer code, String stderr, List<SeenProcess> ended) {
    public Exit(Cause cause, @Nullable Integer code, String stderr) {
        this(cause, code, stderr, List.of());
    }

    /** Why the run ended. If several of these happened, the first one counts. */
    public enum Cause {
        EXITED,
        /** The program printed its final output, but did not exit. */
        LINGERED,
        STOPPED,
        TIMED_OUT,
        CANCELLED
    }
}
