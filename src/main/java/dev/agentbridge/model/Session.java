package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A conversation that can be continued.
 *
 * @param id the vendor's own
 * @param requestedModel the id that was passed, since {@code model} may be only a display name
 * @param isolatedJob the job of its last write, if that ran in a private copy
 * @param sources the folders with rules of their own from which it may know something
 */
@RecordBuilder
public record Session(
        String id,
        String agent,
        Path directory,
        @Nullable String model,
        @Nullable String requestedModel,
        Instant createdAt,
        Instant lastUsedAt,
        int turns,
        double costUsd,
        @Nullable String isolatedJob,
        List<Path> sources)
        implements SessionBuilder.With {}
