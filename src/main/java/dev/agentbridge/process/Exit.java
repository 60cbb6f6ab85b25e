package dev.agentbridge.process;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a supervised program ended.
 *
 * @param code null unless it exited by itself
 * @param stderr its head and tail
 * @param ended the command lines of what it had started, and we had to end
 */
public record Exit(Cause cause, @Nullable Integer code, String stderr, List<String> ended) {
    public Exit(Cause cause, @Nullable Integer code, String stderr) {
        this(cause, code, stderr, List.of());
    }

    /** The first thing that happened. */
    public enum Cause {
        EXITED,
        /** It gave its result and did not exit. */
        LINGERED,
        STOPPED,
        TIMED_OUT,
        CANCELLED
    }
}
