package dev.agentbridge.core.handoff;

import dev.agentbridge.model.Access;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a host's plugin knows when a request to the host's own model has failed.
 *
 * @param certainlyLimit true if the plugin knows that a usage limit was the cause
 * @param prompted true if a person began the turn, and so is there to be asked
 * @param resetsAt when the cap that is used up resets, if one is
 * @param answeredAt when the host's model last answered
 * @param agreed what the user chose earlier in this conversation, if they were asked
 */
public record FailedTurn(
        LiveConversation conversation,
        boolean certainlyLimit,
        boolean prompted,
        @Nullable Instant resetsAt,
        @Nullable Instant answeredAt,
        @Nullable Agreement agreed) {

    public record Agreement(String agent, Access access) {}
}
