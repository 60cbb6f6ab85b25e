package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The tokens and money that one call used. A figure is null if the CLI didn't report it.
 *
 * @param costUsd a list-price estimate for this call alone
 * @param contextUsed tokens in the model's context at the end, out of {@code contextSize}
 */
@RecordBuilder
public record Usage(
        @Nullable Long inputTokens,
        @Nullable Long outputTokens,
        @Nullable Long cacheReadTokens,
        @Nullable Long cacheWriteTokens,
        @Nullable Double costUsd,
        @Nullable Long contextUsed,
        @Nullable Long contextSize)
        implements UsageBuilder.With {

    public static final Usage UNKNOWN = new Usage(null, null, null, null, null, null, null);

    /** Adds a later run's figures. The context figures are not added, but taken from the later run. */
    public Usage plus(Usage later) {
        return new Usage(
                sum(inputTokens, later.inputTokens, Long::sum),
                sum(outputTokens, later.outputTokens, Long::sum),
                sum(cacheReadTokens, later.cacheReadTokens, Long::sum),
                sum(cacheWriteTokens, later.cacheWriteTokens, Long::sum),
                sum(costUsd, later.costUsd, Double::sum),
                later.contextUsed,
                later.contextSize);
    }

    private static <T> @Nullable T sum(@Nullable T first, @Nullable T second, BinaryOperator<T> add) {
        if (first == null) {
            return second;
        }
        return second == null ? first : add.apply(first, second);
    }
}
