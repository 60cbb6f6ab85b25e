package dev.agentbridge.store;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The format of {@code run.json}: how far a write's snapshots have come. URIs keep a path's bytes under any locale.
 *
 * @param head the repository's state at the start
 * @param noUndo why undo is refused, as a sentence
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
public record RunRecord(
        Integer format,
        URI root,
        @Nullable URI repository,
        @Nullable HeadRecord head,
        Stage stage,
        @Nullable String noUndo) {
    public enum Stage {
        STARTED,
        FINISHED,
        UNDONE
    }

    public record HeadRecord(String branch, String commit, String stash) {}

    public RunRecord at(Stage next, @Nullable String whyNoUndo) {
        return new RunRecord(format, root, repository, head, next, whyNoUndo);
    }
}
