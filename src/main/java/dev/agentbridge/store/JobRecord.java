package dev.agentbridge.store;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The format of {@code job.json}. The answer, which can be large, is a file beside it. */
record JobRecord(
        Integer format,
        String tool,
        int taskChars,
        List<String> files,
        OutcomeRecord outcome,
        String activity,
        List<String> steps,
        CallLog.@Nullable Mark logMark) {

    static JobRecord of(JobState job) {
        return new JobRecord(
                RecordFiles.FORMAT,
                job.tool(),
                job.taskChars(),
                job.files(),
                OutcomeRecord.of(job.outcome()),
                job.activity(),
                job.steps(),
                job.logMark());
    }

    /** {@code task} is called only for a record of release 0.1.0, which stored no subject. */
    JobState read(String answer, Supplier<String> task) {
        return new JobState(
                tool,
                taskChars,
                files,
                outcome.read(answer, activity, () -> subjectOfRelease010(task.get())),
                activity,
                steps,
                logMark);
    }

    /**
     * Works out the subject that release 0.1.0 didn't store. A second opinion that reached its reviewers has no log row
     * of its own, while each reviewer's job has one, which tells the two roles apart.
     */
    private Outcome.Subject subjectOfRelease010(String task) {
        JobRequest.Role role = JobRequest.Role.CALL;
        if (tool.equals(Review.TOOL)) {
            role = logMark == null || outcome.agent().isEmpty() ? JobRequest.Role.REVIEW : JobRequest.Role.REVIEWER;
        }
        VerificationRecord check = outcome.verification();
        String firstLine = Excerpts.firstLine(task, 200);
        return new Outcome.Subject(
                firstLine,
                firstLine,
                role,
                check == null ? null : check.command(),
                null,
                Isolation.NONE,
                null,
                List.of(),
                null);
    }

    record OutcomeRecord(
            String jobId,
            String agent,
            @Nullable String model,
            Access access,
            @Nullable Path directory,
            Instant createdAt,
            Duration duration,
            EndingRecord ending,
            @Nullable ChangesRecord changes,
            @Nullable VerificationRecord verification,
            List<AttemptRecord> handedOverFrom,
            boolean structured,
            @Nullable SubjectRecord subject,
            @Nullable ActivityRecord pulse,
            @Nullable AccountRecord account,
            @Nullable Boolean confined,
            @Nullable Boolean reachedCheck) {

        static OutcomeRecord of(Outcome job) {
            Outcome.Verification check = job.verification();
            Outcome.Subject about = job.subject();
            Outcome.Activity pulse = job.activity();
            Account login = job.account();
            return new OutcomeRecord(
                    job.jobId(),
                    job.agent(),
                    job.model(),
                    job.access(),
                    job.directory(),
                    job.createdAt(),
                    job.duration(),
                    EndingRecord.of(job.ending()),
                    job.changes() == null ? null : ChangesRecord.of(job.changes()),
                    check == null
                            ? null
                            : new VerificationRecord(check.command(), check.exitCode(), check.outputTail()),
                    job.earlier().stream().map(AttemptRecord::of).toList(),
                    job.structured(),
                    new SubjectRecord(
                            about.title(),
                            about.role(),
                            about.verify(),
                            about.continuedFrom(),
                            about.isolation(),
                            about.host(),
                            about.sources(),
                            about.timeout(),
                            about.firstLine().equals(about.title()) ? null : about.firstLine()),
                    pulse == null ? null : new ActivityRecord(pulse.queued(), pulse.lastHeard()),
                    login == null ? null : new AccountRecord(login.loginFolder(), login.name()),
                    job.confined() ? true : null,
                    job.reachedCheck() ? true : null);
        }

        Outcome read(String answer, String activity, Supplier<Outcome.Subject> implied) {
            Outcome.Subject about = subject != null
                    ? new Outcome.Subject(
                            subject.title(),
                            Objects.requireNonNullElse(subject.firstLine(), subject.title()),
                            subject.role(),
                            subject.verify(),
                            subject.continuedFrom(),
                            Objects.requireNonNullElse(subject.isolation(), Isolation.NONE),
                            subject.host(),
                            Objects.requireNonNullElse(subject.sources(), List.of()),
                            subject.timeout())
                    : implied.get();
            return new Outcome(
                    jobId,
                    agent,
                    account == null ? null : new Account(agent, account.loginFolder(), account.name()),
                    model,
                    access,
                    directory,
                    createdAt,
                    duration,
                    ending.read(answer),
                    changes == null ? null : changes.read(about.isolation(), ending.status()),
                    verification == null ? null : verification.read(),
                    handedOverFrom.stream().map(AttemptRecord::read).toList(),
                    structured,
                    Boolean.TRUE.equals(confined),
                    Boolean.TRUE.equals(reachedCheck),
                    about,
                    pulse == null ? null : new Outcome.Activity(pulse.queued(), activity, pulse.lastHeard()));
        }
    }

    record AttemptRecord(
            TargetRecord target,
            Status status,
            Duration duration,
            List<String> filesChanged,
            Outcome.@Nullable NextAttemptReason sequel,
            @Nullable UsageRecord usage,
            @Nullable Integer checkExitCode,
            @Nullable Instant limitResetsAt) {
        static AttemptRecord of(Outcome.Attempt attempt) {
            return new AttemptRecord(
                    TargetRecord.of(attempt.target()),
                    attempt.status(),
                    attempt.duration(),
                    attempt.filesChanged(),
                    attempt.reason(),
                    UsageRecord.of(attempt.usage()),
                    attempt.checkExitCode(),
                    attempt.limitResetsAt());
        }

        Outcome.Attempt read() {
            return new Outcome.Attempt(
                    target.read(),
                    status,
                    duration,
                    filesChanged,
                    sequel == null ? Outcome.NextAttemptReason.HAND_OVER : sequel,
                    usage == null ? Usage.UNKNOWN : usage.read(),
                    checkExitCode,
                    limitResetsAt);
        }
    }

    record VerificationRecord(String command, @Nullable Integer exitCode, String outputTail) {
        Outcome.Verification read() {
            return new Outcome.Verification(command, exitCode, outputTail);
        }
    }

    /** {@code firstLine} is absent where it equals the title. */
    record SubjectRecord(
            String title,
            JobRequest.Role role,
            @Nullable String verify,
            @Nullable String continuedFrom,
            @Nullable Isolation isolation,
            @Nullable String host,
            @Nullable List<Path> sources,
            @Nullable Duration timeout,
            @Nullable String firstLine) {}

    record ActivityRecord(boolean queued, Duration lastHeard) {}

    record AccountRecord(
            @Nullable Path loginFolder, @Nullable String name) {}
}
