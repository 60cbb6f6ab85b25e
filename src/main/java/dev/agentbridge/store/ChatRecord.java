package dev.agentbridge.store;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code session.json}: what is kept of an editor's chat besides its history. A choice that is null
 * follows the settings, so a later start without {@code --force} is obeyed.
 *
 * @param cwd as the editor spelt it
 * @param title null until the first prompt
 * @param conversation null until the agent has named one
 * @param earlierCwds the directories that the chat was in before, whose rules still apply to its history; null if it
 *     never moved
 */
@RecordBuilder
@RecordFiles.SnakeCase
public record ChatRecord(
        Integer format,
        String id,
        Path cwd,
        @Nullable String title,
        Instant updatedAt,
        @Nullable String mode,
        @Nullable String model,
        @Nullable Boolean authless,
        @Nullable Boolean force,
        double costUsd,
        @Nullable Conversation conversation,
        @Nullable List<Path> earlierCwds)
        implements ChatRecordBuilder.With {

    /** The vendor's side of a chat. {@code complete} is false if it lacks turns that the chat's history has. */
    public record Conversation(String id, boolean complete) {}

    public static ChatRecord create(String id, Path cwd, String mode, Instant now) {
        return new ChatRecord(RecordFiles.FORMAT, id, cwd, null, now, mode, null, null, null, 0, null, null);
    }

    public ChatRecord movedTo(Path directory) {
        return directory.equals(cwd)
                ? this
                : withCwd(directory)
                        .withEarlierCwds(
                                Stream.concat(Stream.ofNullable(earlierCwds).flatMap(List::stream), Stream.of(cwd))
                                        .distinct()
                                        .toList());
    }
}
