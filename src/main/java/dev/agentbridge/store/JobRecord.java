package dev.agentbridge.store;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.model.Source;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Usage;
import dev.agentbridge.model.Visits;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
                    map(job.earlier(), AttemptRecord::of),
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
                    map(handedOverFrom, AttemptRecord::read),
                    structured,
                    Boolean.TRUE.equals(confined),
                    Boolean.TRUE.equals(reachedCheck),
                    about,
                    pulse == null ? null : new Outcome.Activity(pulse.queued(), activity, pulse.lastHeard()));
        }
    }

    /** {@code answer} is always empty here, because the answer is stored in a file of its own. */
    record EndingRecord(
            Status status,
            String answer,
            @Nullable String error,
            @Nullable String sessionId,
            @Nullable String model,
            UsageRecord usage,
            @Nullable Double sessionCostUsd,
            @Nullable Integer exitCode,
            List<String> denied,
            List<SourceRecord> sources,
            List<String> notes,
            @Nullable Instant limitResetsAt,
            List<LimitStore.CapRecord> caps,
            boolean sessionLost,
            @Nullable List<String> endedProcesses,
            @Nullable List<RestartRecord> restarts,
            @Nullable List<String> limitMessages,
            @Nullable CommandRecord reopen) {

        static EndingRecord of(Ending end) {
            return new EndingRecord(
                    end.status(),
                    "",
                    end.error(),
                    end.sessionId(),
                    end.model(),
                    UsageRecord.of(end.usage()),
                    end.sessionCostUsd(),
                    end.exitCode(),
                    end.denied(),
                    map(end.sources(), source -> new SourceRecord(source.title(), source.url())),
                    end.notes(),
                    end.limitResetsAt(),
                    map(end.caps(), LimitStore.CapRecord::of),
                    end.sessionLost(),
                    map(end.endedProcesses(), EndedProcess::commandLine),
                    RestartRecord.of(end.endedProcesses()),
                    end.limitMessages(),
                    end.reopen() == null ? null : CommandRecord.of(end.reopen()));
        }

        Ending read(String wholeAnswer) {
            return new Ending(
                    status,
                    wholeAnswer,
                    error,
                    sessionId,
                    model,
                    usage.read(),
                    sessionCostUsd,
                    exitCode,
                    denied,
                    map(sources, source -> new Source(source.title(), source.url())),
                    notes,
                    limitResetsAt,
                    map(caps, LimitStore.CapRecord::read),
                    sessionLost,
                    RestartRecord.read(
                            Objects.requireNonNullElse(endedProcesses, List.of()),
                            Objects.requireNonNullElse(restarts, List.of())),
                    Objects.requireNonNullElse(limitMessages, List.of()),
                    reopen == null ? null : reopen.read(),
                    null,
                    Footprint.UNKNOWN,
                    Visits.NONE,
                    null);
        }
    }

    /** The command that starts an ended process again. {@code process} is that one's place in {@code endedProcesses}. */
    record RestartRecord(int process, CommandRecord command) {
        static List<RestartRecord> of(List<EndedProcess> ended) {
            List<RestartRecord> restarts = new ArrayList<>();
            for (int i = 0; i < ended.size(); i++) {
                ShellCommand restart = ended.get(i).restart();
                if (restart != null) {
                    restarts.add(new RestartRecord(i, CommandRecord.of(restart)));
                }
            }
            return restarts;
        }

        static List<EndedProcess> read(List<String> commandLines, List<RestartRecord> restarts) {
            Map<Integer, ShellCommand> commands = new HashMap<>();
            restarts.forEach(
                    restart -> commands.put(restart.process(), restart.command().read()));
            return IntStream.range(0, commandLines.size())
                    .mapToObj(i -> new EndedProcess(commandLines.get(i), commands.get(i)))
                    .toList();
        }
    }

    record CommandRecord(String directory, List<String> variables, List<String> words) {
        static CommandRecord of(ShellCommand command) {
            return new CommandRecord(command.directory(), command.variables(), command.words());
        }

        ShellCommand read() {
            return new ShellCommand(directory, variables, words);
        }
    }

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

    /**
     * Release 0.1.0 stored neither {@code others} nor {@code unseen}.
     *
     * @param standing where the changes were when this record was written
     */
    record ChangesRecord(
            Coverage coverage,
            List<FileRecord> files,
            @Nullable String patch,
            List<String> notes,
            @Nullable List<FileRecord> others,
            @Nullable String unseen,
            Changes.@Nullable Standing standing) {

        enum Coverage {
            DIFF_AND_UNDO,
            /** Release 0.1.0 stored this when HEAD had moved, and refused an undo. This release can undo such a job. */
            DIFF_ONLY,
            NONE,
            UNKNOWN
        }

        static ChangesRecord of(Changes changes) {
            return new ChangesRecord(
                    changes.recorded() ? Coverage.DIFF_AND_UNDO : Coverage.NONE,
                    map(changes.files(), FileRecord::of),
                    changes.patch(),
                    changes.notes(),
                    map(changes.others(), FileRecord::of),
                    changes.unseen(),
                    changes.standing());
        }

        Changes read(Isolation isolation, Status status) {
            // Releases 0.1.0 and 0.2.0 stored no standing. Their isolated jobs ended held unless they succeeded and
            // were to land.
            boolean endedHeld = isolation.usesCopy() && (isolation == Isolation.HOLD || status != Status.OK);
            return new Changes(
                    coverage != Coverage.NONE,
                    map(files, FileRecord::read),
                    others == null ? List.of() : map(others, FileRecord::read),
                    patch,
                    others == null ? "ignored paths and nested repositories" : unseen,
                    map(notes, note -> note.replace(", so there is no undo: take it back with git.", ".")),
                    Objects.requireNonNullElse(standing, endedHeld ? Changes.Standing.HELD : Changes.Standing.MADE),
                    null,
                    List.of());
        }
    }

    record FileRecord(
            String path,
            Changes.Kind kind,
            int added,
            int removed,
            boolean binary,
            Changes.@Nullable Content content,
            @Nullable String movedFrom) {

        static FileRecord of(Changes.File file) {
            boolean binary = file.content() == Changes.Content.BINARY;
            return new FileRecord(
                    file.path(), file.kind(), file.added(), file.removed(), binary, file.content(), file.movedFrom());
        }

        Changes.File read() {
            Changes.Content implied = binary ? Changes.Content.BINARY : Changes.Content.TEXT;
            return new Changes.File(path, kind, content == null ? implied : content, added, removed, movedFrom);
        }
    }

    record AttemptRecord(
            LimitStore.TargetRecord target,
            Status status,
            Duration duration,
            List<String> filesChanged,
            Outcome.@Nullable NextAttemptReason sequel,
            @Nullable UsageRecord usage,
            @Nullable Integer checkExitCode,
            @Nullable Instant limitResetsAt) {
        static AttemptRecord of(Outcome.Attempt attempt) {
            return new AttemptRecord(
                    LimitStore.TargetRecord.of(attempt.target()),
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

    record SourceRecord(String title, String url) {}

    private static <A, B> List<B> map(List<A> items, Function<A, B> convert) {
        return items.stream().map(convert).toList();
    }
}
