package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a door reports about a job.
 *
 * @param agent the agent that ran last; empty for a refused call that named none
 * @param account the login that it ran on; null for the vendor's usual one, unless the user has given that a name
 * @param model the model that it was asked to use
 * @param changes null when the job has not finished, or is a read that changed nothing
 * @param earlier the attempts before this one
 * @param activity null unless the job is running
 * @param structured true if a successful answer is JSON that was validated against a schema
 * @param confined true if we put the write in a sandbox, so that any later check of its result needs one too
 * @param reachedCheck true if the agent of its last attempt had finished, and the check had begun
 */
@RecordBuilder
public record Outcome(
        String jobId,
        String agent,
        @Nullable Account account,
        @Nullable String model,
        Access access,
        @Nullable Path directory,
        Instant createdAt,
        Duration duration,
        Ending ending,
        @Nullable Changes changes,
        @Nullable Verification verification,
        List<Attempt> earlier,
        boolean structured,
        boolean confined,
        boolean reachedCheck,
        Subject subject,
        @Nullable Activity activity)
        implements OutcomeBuilder.With {

    public static Outcome begun(String jobId, JobRequest request, Subject subject, Instant now) {
        return OutcomeBuilder.builder()
                .jobId(jobId)
                .agent(request.agent())
                .model(request.model())
                .access(request.access())
                .directory(request.directory())
                .createdAt(now)
                .duration(Duration.ZERO)
                .ending(Ending.builder(Status.RUNNING).build())
                .earlier(List.of())
                .subject(subject)
                .structured(request.options().schema() != null)
                .build();
    }

    public Status status() {
        return ending.status();
    }

    /** Returns the usage of all the job's attempts together. */
    public Usage usage() {
        return earlier.stream()
                .map(Attempt::usage)
                .reduce(Usage.UNKNOWN, Usage::plus)
                .plus(ending.usage());
    }

    /** The model that the CLI named, or else the one asked for. */
    public @Nullable String shownModel() {
        return ending.model() != null ? ending.model() : model;
    }

    /** Returns the number of changed files, or empty if the job could not write or its changes were not recorded. */
    public Optional<Integer> changedFiles() {
        return changes == null || !changes.recorded()
                ? Optional.empty()
                : Optional.of(changes.files().size());
    }

    /** True if there are changes that an undo would take back. */
    public boolean canUndo() {
        return standing() == Changes.Standing.PARTLY_LANDED
                || (standing().isInWorkspace() && !changedPaths().isEmpty());
    }

    /** True if a later release stored the job with a value that decides what may be done with it, and that this one doesn't know. */
    public boolean needsLaterRelease() {
        return status() == Status.UNKNOWN
                || access == Access.UNKNOWN
                || subject.isolation() == Isolation.UNKNOWN
                || standing() == Changes.Standing.UNKNOWN;
    }

    /** Refuses to act on a job that {@link #needsLaterRelease}. */
    public void requireKnown() {
        if (needsLaterRelease()) {
            throw new Refusal("Job " + jobId + " was stored by a later release. Update agent-bridge to use it.");
        }
    }

    public Changes.Standing standing() {
        return changes == null ? Changes.Standing.MADE : changes.standing();
    }

    /** Returns empty unless the job has a result that waits to land. */
    public Optional<Hold> hold() {
        return Optional.ofNullable(changes).map(Changes::hold);
    }

    /** Returns the id of the job whose result this one lands, if it is an apply. */
    public Optional<String> appliedJob() {
        return Optional.ofNullable(subject.continuedFrom()).filter(id -> subject.role() == JobRequest.Role.APPLY);
    }

    public List<String> changedPaths() {
        return changes == null
                ? List.of()
                : changes.files().stream().map(Changes.File::path).toList();
    }

    public Outcome plusNotes(List<String> more) {
        return withEnding(ending.withNotes(
                Stream.concat(ending.notes().stream(), more.stream()).distinct().toList()));
    }

    /** Replaces the status and the error with which the agent ended, and keeps the agent's answer. */
    public Outcome endedAs(Status status, String error) {
        return withEnding(ending.withStatus(status).withError(error));
    }

    public Target target() {
        return new Target(agent, account == null ? null : account.name(), model);
    }

    /** Returns the outcome with the agent, the account, the model and the confinement of this brief. */
    public Outcome assignedTo(Brief brief) {
        Account login = brief.account();
        return with().agent(brief.agent())
                .account(login == null || login.isPlain() ? null : login)
                .model(brief.model())
                .confined(brief.confined())
                .build();
    }

    public Outcome movedOn(Brief next, Attempt previous) {
        return assignedTo(next)
                .withEarlier(
                        Stream.concat(earlier.stream(), Stream.of(previous)).toList());
    }

    /**
     * Returns the outcome with only the last attempt's duration, because the earlier attempts have log rows of their
     * own.
     */
    public Outcome lastAttempt() {
        return withDuration(earlier.stream().map(Attempt::duration).reduce(duration, Duration::minus));
    }

    /** An attempt that was not the job's last, and the files that had changed by its end. */
    public record Attempt(
            Target target,
            Status status,
            Duration duration,
            List<String> filesChanged,
            NextAttemptReason reason,
            Usage usage,
            @Nullable Integer checkExitCode,
            @Nullable Instant limitResetsAt) {}

    /** Why an attempt was followed by another. The constants' names are stored, so they must not change. */
    public enum NextAttemptReason {
        HAND_OVER,
        RETRY,
        STEER,
        /** A later release stored a reason that this one doesn't know. */
        UNKNOWN
    }

    /**
     * The facts that are needed to find a job again and to continue it.
     *
     * @param title what lists call it
     * @param firstLine the first line of what was asked, which the JSON output has as {@code task}
     * @param host the vendor whose program asked for it, if that is known
     * @param sources the folders with rules of their own from which its task came, or in which its agents read
     * @param timeout how long its check may take; null if it has none, or if an earlier release stored it
     */
    public record Subject(
            String title,
            String firstLine,
            JobRequest.Role role,
            @Nullable String verify,
            @Nullable String continuedFrom,
            Isolation isolation,
            @Nullable String host,
            List<Path> sources,
            @Nullable Duration timeout) {
        public Subject plusSources(List<Path> more) {
            return new Subject(
                    title,
                    firstLine,
                    role,
                    verify,
                    continuedFrom,
                    isolation,
                    host,
                    Stream.concat(sources.stream(), more.stream()).distinct().toList(),
                    timeout);
        }
    }

    /** What a running job is doing. {@code lastHeard} is the time from the job's start to its last sign of life. */
    public record Activity(boolean queued, String text, Duration lastHeard) {}

    /** The result of the {@code verify} command. {@code exitCode} is null when it was stopped or never started. */
    public record Verification(String command, @Nullable Integer exitCode, String outputTail) {
        private static final int CHARS_FOR_AGENT = 3000;

        /** Returns as much of the output's end as an agent is given. */
        public String outputForAgent() {
            return outputTail.codePointCount(0, outputTail.length()) <= CHARS_FOR_AGENT
                    ? outputTail
                    : "…" + outputTail.substring(outputTail.offsetByCodePoints(outputTail.length(), -CHARS_FOR_AGENT));
        }

        /** True if a hang-up, a kill or a request to terminate ended it, as when the machine shuts down. */
        public boolean wasKilled() {
            return exitCode != null && (exitCode == 129 || exitCode == 137 || exitCode == 143);
        }

        public boolean passed() {
            return exitCode != null && exitCode == 0;
        }
    }
}
