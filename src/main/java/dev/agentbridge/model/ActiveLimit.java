package dev.agentbridge.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A usage limit that calls should not run into again.
 *
 * @param target the agent and model that are limited; it has no model if the limit covers the whole plan
 * @param until when to try again: the reset, or sooner in case the user has raised the limit
 * @param paid true when the vendor might answer, but would bill the user beyond the plan
 */
public record ActiveLimit(
        Target target, Instant until, @Nullable Instant resetsAt, boolean paid) {
    /** Stands for the model that a CLI picks when a call names none. */
    public static final String DEFAULT_MODEL = "default";

    /** The reset or, if the vendor named none, the time of the next try. */
    public Instant end() {
        return resetsAt == null ? until : resetsAt;
    }
}
