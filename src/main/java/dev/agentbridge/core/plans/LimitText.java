package dev.agentbridge.core.plans;

import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.text.LocalTimes;
import java.time.Instant;
import java.util.function.Function;

/** The words for a usage limit: one sentence, which ends with the time at which work can go on. */
public final class LimitText {
    private LimitText() {}

    /**
     * Returns the error of a job that met the limit.
     *
     * @param who the account, with the model if that is known
     * @param effect what that meant for the job, such as "was not started"; empty if the vendor refused it
     */
    static String sentence(String who, ActiveLimit limit, String effect) {
        return who + " has hit its usage limit" + (limit.target().model() == null ? "" : " for this model")
                + (effect.isEmpty() ? "" : " and " + effect) + "; " + whenBack(limit, LocalTimes::withDay) + ".";
    }

    /** Says when a limit ends, and what would end it sooner. {@code timeFormat} formats a time. */
    public static String outlook(ActiveLimit limit, Instant now, Function<Instant, String> timeFormat) {
        String back = whenBack(limit, timeFormat);
        if (limit.paid()) {
            return back + ". Until then it could bill you, so no job runs on it unless paid_usage is set";
        }
        if (!limit.until().isAfter(now)) {
            return back + ", or now if you have raised the limit";
        }
        return limit.resetsAt() != null && limit.until().isBefore(limit.resetsAt())
                ? back + ", or from " + timeFormat.apply(limit.until()) + " if you raise the limit"
                : back;
    }

    private static String whenBack(ActiveLimit limit, Function<Instant, String> timeFormat) {
        return limit.resetsAt() == null
                ? "it named no reset, so try again from " + timeFormat.apply(limit.until())
                : "it can work again from " + timeFormat.apply(limit.resetsAt());
    }
}
