package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.config.Environment;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A usage limit, as one of Codex's error messages describes it. Codex's output gives a failure no code, so we know a
 * limit by its wording.
 *
 * @param oneModel true if only one model's own allowance is used up, and the plan's other models still work
 * @param resetsAt null if the message names no time to come, as when a workspace is out of credits
 */
record CodexLimit(boolean oneModel, @Nullable Instant resetsAt) {
    /** Codex puts the name of a task in front when the limit stops it from shortening a long conversation. */
    private static final String TASK = "(?:Error running [\\w -]{1,40}: )?";

    private static final Pattern ONE_MODEL = Pattern.compile(TASK + "You.ve hit your usage limit for ");

    private static final Pattern ANY = Pattern.compile(TASK
            + "(?:You.ve hit your usage limit"
            + "|Your workspace is out of credits"
            + "|You hit your spend cap"
            + "|To use Codex with your ChatGPT plan, upgrade"
            // A full disk is "Quota exceeded" too, followed by the system's error number.
            + "|Quota exceeded(?! \\(os error))");

    /** Returns the limit that the message announces, or empty if it is about anything else. */
    static Optional<CodexLimit> in(String message, Environment environment) {
        return in(message, environment.clock().instant(), environment);
    }

    /** The same for a message that Codex wrote earlier. It names no day for a reset on the day when it was written. */
    static Optional<CodexLimit> in(String message, Instant written, Environment environment) {
        Matcher limit = ANY.matcher(message);
        return limit.lookingAt()
                ? Optional.of(new CodexLimit(
                        ONE_MODEL.matcher(message).lookingAt(),
                        ResetTime.in(message.substring(limit.end()), written, zone(environment))))
                : Optional.empty();
    }

    /** Codex gives the reset in local time, without naming the zone. */
    private static ZoneId zone(Environment environment) {
        return environment
                .get("TZ")
                .filter(ZoneId.getAvailableZoneIds()::contains)
                .map(ZoneId::of)
                .orElseGet(ZoneId::systemDefault);
    }
}
