package dev.agentbridge.store;

import dev.agentbridge.model.Usage;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Usage}. */
record UsageRecord(
        @Nullable Long inputTokens,
        @Nullable Long outputTokens,
        @Nullable Long cacheReadTokens,
        @Nullable Long cacheWriteTokens,
        @Nullable Double costUsd,
        @Nullable Long contextUsed,
        @Nullable Long contextSize) {

    static UsageRecord of(Usage used) {
        return new UsageRecord(
                used.inputTokens(),
                used.outputTokens(),
                used.cacheReadTokens(),
                used.cacheWriteTokens(),
                used.costUsd(),
                used.contextUsed(),
                used.contextSize());
    }

    Usage read() {
        return new Usage(
                inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, costUsd, contextUsed, contextSize);
    }
}
