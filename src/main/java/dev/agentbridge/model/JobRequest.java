package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a caller asked for, through any door. Nothing in it has been checked yet. {@code RequestRecord} stores one
 * whole, so that another process can have it admitted and run it.
 *
 * @param tool the name that the log gives the call: an MCP tool, {@code acp}, {@code proxy} or a constant below
 * @param agent an agent's name, or {@link Target#AUTO} until one has been chosen
 * @param account the name of the account that a person asked for; null to let the folder or the host decide
 * @param directory what the task is about; null if the caller left that open
 * @param sessionId the vendor's id of a conversation to continue
 * @param files paths under the directory, which become attachments when the request is admitted
 * @param verify a shell command that checks a successful write
 * @param retries how many more attempts the agent gets after a failed check or a conflict
 * @param title what lists show in place of the task, which may be mostly context
 * @param continueFrom the id of a job whose unfinished work this one takes over
 * @param host the vendor whose program asks, if the door knows it
 * @param context what the agent reads before the task, such as earlier messages
 * @param sources other folders from which the task's text came, whose rules also apply to any agent that continues the
 *     job
 * @param mayFallBack false if no agent but the named one may get the work, even at a usage limit
 * @param alternatives the only agents that may get the work in this one's place, each with a task of its own. It is
 *     empty unless the task was written for one agent's eyes, as a hand-off's is
 * @param autoReason why {@code auto} chose this agent; null if the caller named it
 * @param notes what the receipt must say about how the request was made, a sentence each
 * @param undoOptional true if a write in place may run where no snapshot can be taken
 */
@RecordBuilder
public record JobRequest(
        String tool,
        String agent,
        @Nullable String account,
        String task,
        Access access,
        @Nullable String model,
        @Nullable Path directory,
        Duration timeout,
        @Nullable String sessionId,
        List<String> files,
        List<Attachment> attachments,
        @Nullable String verify,
        int retries,
        @Nullable String title,
        Role role,
        @Nullable String continueFrom,
        Sequel sequel,
        Isolation isolation,
        @Nullable String host,
        List<Gathered> context,
        List<Path> sources,
        AgentOptions options,
        boolean mayFallBack,
        List<Alternative> alternatives,
        @Nullable String autoReason,
        List<String> notes,
        boolean undoOptional,
        Sandboxing sandboxing)
        implements JobRequestBuilder.With {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
    public static final int MAX_TIMEOUT_SECONDS = 3600;
    public static final int MAX_RETRIES = 3;

    /** The log's name for a turn of the user's conversation that another agent takes. */
    public static final String HAND_OFF_TOOL = "handoff";

    /** The log's name for the build of an approved plan. */
    public static final String BUILD_TOOL = "build";

    /** The log's name for the task of a host's reading subagent. */
    public static final String SUBAGENT_TOOL = "subagent";

    /** The log's name for a job of {@code --self-test --live}. */
    public static final String SELF_TEST_TOOL = "self-test";

    /** The part that a job plays. The constants' names are stored, so they must not change. */
    public enum Role {
        CALL,
        /** A second opinion, which gathers its reviewers' answers. */
        REVIEW,
        /** One reviewer's part of a second opinion. */
        REVIEWER,
        /** The landing of another job's held result. */
        APPLY,
        /** A stretch of work on a task of the queue. */
        QUEUED,
        /** A later release stored a role that this one doesn't know. */
        UNKNOWN
    }

    /** The task as another agent may get it. The {@code notes} say what was withheld from that agent. */
    public record Alternative(Target target, String task, List<String> notes) {}

    /** Starts a read-only request with every default. */
    public static JobRequestBuilder builder(String tool, String agent, String task) {
        return JobRequestBuilder.builder()
                .tool(tool)
                .agent(agent)
                .task(task)
                .access(Access.READ)
                .role(Role.CALL)
                .sequel(Sequel.TAKES_OVER)
                .isolation(Isolation.NONE)
                .sandboxing(Sandboxing.USUAL)
                .timeout(DEFAULT_TIMEOUT)
                .files(List.of())
                .attachments(List.of())
                .context(List.of())
                .sources(List.of())
                .options(AgentOptions.DEFAULTS)
                .mayFallBack(true)
                .alternatives(List.of())
                .notes(List.of());
    }

    public Target target() {
        return new Target(agent, account, model);
    }

    public JobRequest to(Target target) {
        return with().agent(target.agent())
                .account(target.account())
                .model(target.model())
                .build();
    }

    public Optional<Alternative> alternativeFor(Target target) {
        return alternatives.stream()
                .filter(other -> other.target().toString().equals(target.toString()))
                .findFirst();
    }
}
