package dev.agentbridge.proxy;

import java.time.Duration;

/**
 * How long the proxy waits for things.
 *
 * @param hold how long a stream with no output delays its status line, so that an early failure can be an HTTP error
 * @param holdAfterStart how long the status line is delayed once the CLI has started. This is shorter, because a usage
 *     limit then shows within one round trip to the vendor
 * @param ping how long a stream may be silent before we send a ping. This is short, because only the second write to a
 *     client that has left fails
 * @param stall how long a client may leave its response unread
 * @param modelList how long requests wait for the first model list
 */
record Timing(Duration hold, Duration holdAfterStart, Duration ping, Duration stall, Duration modelList) {
    static final Timing DEFAULT = new Timing(
            Duration.ofSeconds(10),
            Duration.ofSeconds(3),
            Duration.ofSeconds(1),
            Duration.ofSeconds(30),
            Duration.ofSeconds(5));
}
