package dev.agentbridge.agents.host;

import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What a host reports through one of its {@link HostHooks}. */
public sealed interface HostEvent {
    String conversation();

    /** The host's id for the turn. A prompt that is typed while a turn runs has the id of that turn. */
    String turn();

    /**
     * A prompt is about to go to the host's model.
     *
     * @param file where the host saves the conversation
     * @param hasImages true if images came with the text. A hook isn't given them
     */
    record Prompt(String conversation, String turn, Path directory, Path file, String text, boolean hasImages)
            implements HostEvent {}

    /** The host's model has answered a request. */
    record Answered(String conversation, String turn) implements HostEvent {}

    /**
     * A request was refused at a usage limit, which ends the turn.
     *
     * @param oneModel true if the plan's other models still work
     * @param resetsBy a time by which the limit will have ended, if the refusal names one
     */
    record Limit(
            String conversation,
            String turn,
            boolean oneModel,
            @Nullable Instant resetsBy) implements HostEvent {}
}
