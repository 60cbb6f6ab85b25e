package dev.agentbridge.model;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** The moment by which something must be over, on a clock that a test can advance. */
public final class Deadline {
    /**
     * The clock for timeouts. Unlike the time of day, it never jumps when the user or the network sets the time. Its
     * readings mean nothing except as differences, so they must not be stored or shown.
     */
    public static final InstantSource STEADY_CLOCK = () -> Instant.EPOCH.plusNanos(System.nanoTime());

    private final InstantSource clock;
    private final Instant end;

    private Deadline(InstantSource clock, Instant end) {
        this.clock = clock;
        this.end = end;
    }

    public static Deadline after(Duration time, InstantSource clock) {
        return new Deadline(clock, clock.instant().plus(time));
    }

    /** Returns zero once the deadline has passed. */
    public Duration left() {
        Duration left = Duration.between(clock.instant(), end);
        return left.isNegative() ? Duration.ZERO : left;
    }

    public Deadline minus(Duration time) {
        return new Deadline(clock, end.minus(time));
    }

    public boolean hasPassed() {
        return left().isZero();
    }
}
