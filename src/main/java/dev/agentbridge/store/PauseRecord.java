package dev.agentbridge.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A plan that the queue leaves alone for a while, because it has refused a task.
 *
 * @param key identifies the login and, unless the cause concerns all its models, the model
 * @param plan the plan's name for people
 * @param fault what is wrong with the plan; null if it is merely at a limit
 * @param knowsReset true if the limit named a time at which it ends
 * @param refusals how many times in a row it has refused
 */
public record PauseRecord(
        String key, String plan, @Nullable String fault, boolean knowsReset, int refusals, Instant until) {

    public PauseRecord endingAt(Instant time) {
        return new PauseRecord(key, plan, fault, knowsReset, refusals, time);
    }
}
