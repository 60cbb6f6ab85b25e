package dev.agentbridge.core.plans;

import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LocalTimes;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The words for an {@link Obstacle} that the doors and the receipts share. */
public final class ObstacleText {
    private ObstacleText() {}

    /** The whole reason with its fix, for when nobody can take the work. */
    public static String inFull(Obstacle obstacle) {
        if (obstacle instanceof Obstacle.NotInstalled missing) {
            return missing.advice();
        } else if (obstacle instanceof Obstacle.AtLimit limit) {
            return String.valueOf(limit.ending().error());
        }
        return inShort(obstacle);
    }

    /** Says what stops each of these agents, a sentence each. {@code timeFormat} formats a time. */
    public static String ofEach(List<Candidate.PassedOver> passedOver, Function<Instant, String> timeFormat) {
        return passedOver.stream().map(entry -> ofOne(entry, timeFormat)).collect(Collectors.joining(" "));
    }

    private static String ofOne(Candidate.PassedOver entry, Function<Instant, String> timeFormat) {
        Obstacle obstacle = entry.obstacle();
        String name = entry.target().toString();
        if (obstacle instanceof Obstacle.AtLimit
                || obstacle instanceof Obstacle.CapUsedUp
                || obstacle instanceof Obstacle.AwaitsReset) {
            return name + " is at its usage limit"
                    + obstacle.endsAt()
                            .map(end -> " until " + timeFormat.apply(end))
                            .orElse("") + ".";
        }
        return name + ": " + Excerpts.oneLine(inFull(obstacle), 500);
    }

    /** The reason alone, to follow the name of an agent that was passed over for another. */
    public static String inShort(Obstacle obstacle) {
        if (obstacle instanceof Obstacle.NotInstalled) {
            return "it is not installed.";
        } else if (obstacle instanceof Obstacle.CannotAskBeforeEdits) {
            return "it can't ask before each edit.";
        } else if (obstacle instanceof Obstacle.WouldRunCommands) {
            return "it would also run commands, and only edits are allowed.";
        } else if (obstacle instanceof Obstacle.LoggedOut out) {
            return "it is not logged in. " + out.advice();
        } else if (obstacle instanceof Obstacle.OtherAccount) {
            return "work never moves to another account of the same vendor.";
        } else if (obstacle instanceof Obstacle.InReserve kept) {
            return kept.cap().percentUsed() + "% of its " + kept.cap().title() + " cap is used, and the last "
                    + kept.reserve() + "% is your reserve.";
        } else if (obstacle instanceof Obstacle.RunningOut fast) {
            return "its " + fast.cap().title() + " cap is " + fast.cap().percentUsed()
                    + "% used, and is running out before its reset.";
        } else if (obstacle instanceof Obstacle.Paused paused) {
            return Objects.requireNonNullElse(paused.fault(), "it is at a usage limit, and has named no reset.");
        } else if (obstacle instanceof Obstacle.AtLimit || obstacle instanceof Obstacle.AwaitsReset) {
            return "it is at its usage limit too.";
        } else if (obstacle instanceof Obstacle.CapUsedUp used) {
            return used.agent() + "'s " + used.cap().title() + " cap is used up until "
                    + LocalTimes.withDay(Objects.requireNonNull(used.cap().resetsAt())) + ".";
        }
        return ((Obstacle.Refused) obstacle).refusal().getMessage();
    }
}
