package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one run of one agent ended.
 *
 * @param answer the answer, or as much as there was when the run stopped
 * @param error for every error status, the cause and the fix
 * @param sessionId set only when the conversation can be continued
 * @param model the model as the CLI reported it
 * @param sessionCostUsd the conversation's cost so far, from a CLI that reports it cumulatively
 * @param denied the titles of the tool calls that were not allowed to run
 * @param notes anything else that the receipt must say, a sentence each
 * @param sessionLost true if the CLI no longer has the conversation that it was asked to continue
 * @param endedProcesses what was still running at the end
 * @param limitMessages what the CLIs themselves said at each usage limit. Only the whole receipt shows these
 * @param reopen the command that opens the session as an ordinary conversation, if there is one
 * @param paidUsage set when the run was billed beyond the plan; known only to the server that ran the agent
 * @param footprint where and when the agent may have written; known only to the server that ran the agent
 * @param visits the folders in which the agent may have read; known only to the server that ran the agent
 * @param refusal why nothing was started; known only to the server that refused
 */
@RecordBuilder
public record Ending(
        Status status,
        String answer,
        @Nullable String error,
        @Nullable String sessionId,
        @Nullable String model,
        Usage usage,
        @Nullable Double sessionCostUsd,
        @Nullable Integer exitCode,
        List<String> denied,
        List<Source> sources,
        List<String> notes,
        @Nullable Instant limitResetsAt,
        List<CapUse> caps,
        boolean sessionLost,
        List<EndedProcess> endedProcesses,
        List<String> limitMessages,
        @Nullable ShellCommand reopen,
        @Nullable PaidUsage paidUsage,
        Footprint footprint,
        Visits visits,
        Refusal.@Nullable Reason refusal)
        implements EndingBuilder.With {

    public static EndingBuilder builder(Status status) {
        return EndingBuilder.builder()
                .status(status)
                .answer("")
                .usage(Usage.UNKNOWN)
                .denied(List.of())
                .sources(List.of())
                .notes(List.of())
                .caps(List.of())
                .endedProcesses(List.of())
                .limitMessages(List.of())
                .footprint(Footprint.UNKNOWN)
                .visits(Visits.NONE);
    }

    public static Ending error(Status status, String error) {
        return builder(status).error(error).build();
    }

    public static Ending refused(Refusal refusal) {
        Status status = switch (refusal.reason()) {
            case NOT_INSTALLED -> Status.NOT_INSTALLED;
            case NO_ROOM -> Status.USAGE_LIMIT;
            case INVALID, MISUSE, BUSY, NO_SANDBOX -> Status.REFUSED;
        };
        return builder(status)
                .error(refusal.getMessage())
                .refusal(refusal.reason())
                .build();
    }

    public Ending plusNotes(List<String> more) {
        return withNotes(Stream.concat(notes.stream(), more.stream()).toList());
    }

    /** Returns the ending with the rewrite applied to all text that came from the agent or its CLI. */
    public Ending withText(UnaryOperator<String> rewrite) {
        return with().answer(rewrite.apply(answer))
                .error(error == null ? null : rewrite.apply(error))
                .denied(denied.stream().map(rewrite).toList())
                .notes(notes.stream().map(rewrite).toList())
                .endedProcesses(endedProcesses.stream()
                        .map(process -> process.withText(rewrite))
                        .toList())
                .limitMessages(limitMessages.stream().map(rewrite).toList())
                .sources(sources.stream()
                        .map(source -> new Source(rewrite.apply(source.title()), rewrite.apply(source.url())))
                        .toList())
                .build();
    }
}
