package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.CapUse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A usage limit that Codex has met. The session's file gives a failure a code. Codex's output doesn't, so where there is
 * no such file, we know a limit by its wording.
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
            + "|Your API [\\w ]{1,20} has reached its spend limit"
            // These two come from a gateway that is out of credits, and from a limit that is met while a reply streams.
            + "|unexpected status 402"
            + "|stream disconnected before completion: The usage limit has been reached"
            + "|To use Codex with your ChatGPT plan, upgrade"
            // A full disk is "Quota exceeded" too, followed by the system's error number.
            + "|Quota exceeded(?! \\(os error))");

    private static final Pattern CODE = Pattern.compile("usage_limit_exceeded|\\w+_spend_limit_exceeded");

    private static final String OTHERS_WORK = "Only this model's own allowance is used up. Other models still work.";

    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** A time of day that passed no longer ago than this means today, and not tomorrow. */
    private static final Duration JUST_PASSED = Duration.ofMinutes(10);

    /** Returns the limit that the message announces, or empty if it is about anything else. */
    static Optional<CodexLimit> in(String message, Environment environment) {
        return in(message, environment.clock().instant(), environment);
    }

    /** The same for a message that Codex wrote earlier. It names no day for a reset on the day when it was written. */
    static Optional<CodexLimit> in(String message, Instant written, Environment environment) {
        return ANY.matcher(message).lookingAt() ? Optional.of(of(message, written, environment)) : Optional.empty();
    }

    /** Returns a limit if this {@code codex_error_info} from a session's file stands for one, however it is worded. */
    static Optional<CodexLimit> ofCode(String code, String message, Environment environment) {
        return CODE.matcher(code).matches()
                ? Optional.of(of(message, environment.clock().instant(), environment))
                : Optional.empty();
    }

    private static CodexLimit of(String message, Instant written, Environment environment) {
        return new CodexLimit(isOfOneModel(message), reset(message, written, zone(environment)));
    }

    /** True for Codex's own message about one model's allowance, and for an error that {@link #explain} made of one. */
    static boolean isOfOneModel(String error) {
        return error.lines().anyMatch(line -> ONE_MODEL.matcher(line).lookingAt() || line.equals(OTHERS_WORK));
    }

    /**
     * Makes this limit more exact with a reading of the caps. Codex's message gives the reset only to the minute, or not at
     * all, and may not say that only one model's allowance is used up. The used-up cap that resets at the time in the
     * message tells both.
     */
    CodexLimit seenIn(CapsReading reading) {
        if (resetsAt == null) {
            // Credits are needed only past a cap, so a workspace without any can work again at the cap's reset.
            return oneModel
                    ? this
                    : new CodexLimit(
                            false, CapUse.lastReset(reading.spentOfPlan()).orElse(reading.spendCapResetsAt()));
        }
        return resetNear(resetsAt, reading.spentOfPlan())
                .map(exact -> new CodexLimit(oneModel, exact))
                .or(() -> resetNear(resetsAt, reading.spentOfModels(name -> true))
                        .map(exact -> new CodexLimit(true, exact)))
                .orElse(this);
    }

    /** Returns Codex's message, with a line that says so if other models work and the message doesn't tell. */
    String explain(String message) {
        return oneModel && !isOfOneModel(message) ? message + "\n" + OTHERS_WORK : message;
    }

    private static Optional<Instant> resetNear(Instant said, List<CapUse> caps) {
        return caps.stream()
                .flatMap(cap -> Stream.ofNullable(cap.resetsAt()))
                .filter(exact -> Duration.between(said, exact).abs().compareTo(MINUTE) < 0)
                .findFirst();
    }

    /** Reads only the last clause, because an advertisement with dates of its own may come before it. */
    private static @Nullable Instant reset(String message, Instant written, ZoneId zone) {
        String clause = message.substring(Math.max(0, message.lastIndexOf(" again ")));
        if (!clause.startsWith(" again at ")) {
            return clause.startsWith(" again ") ? ResetTime.in(clause, written, zone) : null;
        }
        // Codex drops the seconds, so the minute that it names may have begun already.
        return Stream.ofNullable(ResetTime.in(clause, written.minus(JUST_PASSED), zone))
                .flatMap(minute -> Stream.of(minute, minute.plus(MINUTE)))
                .filter(written::isBefore)
                .findFirst()
                .orElse(null);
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
