package dev.agentbridge.core.plans;

import dev.agentbridge.text.Excerpts;
import java.util.Objects;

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

    /** The reason alone, to follow the name of an agent that was passed over for another. */
    public static String inShort(Obstacle obstacle) {
        if (obstacle instanceof Obstacle.NotInstalled) {
            return "it is not installed.";
        } else if (obstacle instanceof Obstacle.CannotAskBeforeEdits) {
            return "it can't ask before each edit.";
        } else if (obstacle instanceof Obstacle.WouldRunCommands) {
            return "it would also run commands, and only edits are allowed.";
        } else if (obstacle instanceof Obstacle.AtLimit) {
            return "it is at its usage limit too.";
        } else if (obstacle instanceof Obstacle.CapUsedUp used) {
            return used.agent() + "'s " + used.cap().title() + " cap is used up until "
                    + Excerpts.time(Objects.requireNonNull(used.cap().resetsAt())) + ".";
        }
        return ((Obstacle.Refused) obstacle).refusal().getMessage();
    }
}
