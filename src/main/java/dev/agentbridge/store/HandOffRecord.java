package dev.agentbridge.store;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a conversation that was handed off from its host to an agent.
 *
 * @param session the session that has the conversation's first {@code rowsSent} rows
 * @param diffSeen a digest of the uncommitted diff as that session left it
 * @param awaySince when the host last answered before it stopped
 * @param told the jobs that the conversation has already been told about
 * @param tookOver true if that session's agent got the conversation because another ran out
 */
@RecordBuilder
public record HandOffRecord(
        Integer format,
        @Nullable String session,
        long rowsSent,
        @Nullable String diffSeen,
        @Nullable Instant awaySince,
        List<String> told,
        @Nullable Boolean tookOver)
        implements HandOffRecordBuilder.With {}
