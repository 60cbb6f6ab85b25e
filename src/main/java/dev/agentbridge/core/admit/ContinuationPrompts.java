package dev.agentbridge.core.admit;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.model.Status;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the brief with which one agent takes over another's unfinished work. */
public final class ContinuationPrompts {
    private static final DiffRequest DIFF = new DiffRequest(List.of(), 0, 200 * 1024, Duration.ofSeconds(10));
    private static final List<Gathered> NO_DIFF =
            List.of(new Gathered.Wording("No diff was recorded. Look at the files to see how far it got."));
    private static final int LAST_STEPS = 30;
    private static final int STEP_CHARS = 1000;
    private static final int ANSWER_CHARS = 4000;
    private static final int RETOLD_CHARS = 200_000;

    private static final Gathered OPENING =
            new Gathered.Wording("You are taking over work that another agent began in this directory.\n\n");
    private static final Gathered BUILDING_ON =
            new Gathered.Wording("Your task builds on one that another agent has finished in this directory.\n\n");
    private static final Gathered REPLYING = new Gathered.Wording(
            "This continues earlier work in this directory. Your task is the user's reply to its last words.\n\n");
    private static final Gathered CLOSING = new Gathered.Wording("## Your task now\n\n");

    private static final String IN_THE_COPY =
            "Your files already have those changes, except any that your task below says are missing. Make only those again.\n\n";

    private final Jobs jobs;
    private final Workspaces workspaces;

    public ContinuationPrompts(Jobs jobs, Workspaces workspaces) {
        this.jobs = jobs;
        this.workspaces = workspaces;
    }

    /**
     * A job that another one continues.
     *
     * @param task its stored task, which for a hand-off is a whole conversation
     * @param progress tells how far its agent got
     */
    record Earlier(Outcome job, Path directory, String task, List<Gathered> progress) {
        /**
         * What the new agent reads before its task.
         *
         * @param inCopy whether it works in a private copy, which gets any result that is held
         */
        List<Gathered> context(JobRequest next, boolean inCopy) {
            // A reply in the agent's own session needs no context, unless the job failed or its changes have since
            // gone.
            boolean stillStands = job.standing().canApply() || job.standing() == Changes.Standing.MADE;
            if (next.sequel() == Sequel.REPLIES
                    && next.sessionId() != null
                    && job.status() == Status.OK
                    && stillStands) {
                return List.of();
            }
            boolean buildsOn = next.sequel() == Sequel.BUILDS_ON;
            String where = inCopy ? IN_THE_COPY : "Those changes are held, and are not in this directory.\n\n";
            return joined(List.of(
                    List.of(buildsOn ? BUILDING_ON : next.sequel() == Sequel.REPLIES ? REPLYING : OPENING),
                    section(
                            buildsOn ? "The earlier task" : "Original task",
                            List.of(new Gathered.Quotation(task.stripTrailing(), sourcesOf(job)))),
                    progress,
                    List.of(
                            new Gathered.Wording(
                                    job.standing().canApply()
                                                    || (buildsOn && job.standing() == Changes.Standing.ON_BRANCH)
                                            ? where
                                            : ""),
                            CLOSING)));
        }

        /**
         * Returns the task to store for the new job. It keeps the first task through any number of hand-overs, without
         * their diffs.
         */
        String lastingTask(JobRequest next) {
            String link = switch (next.sequel()) {
                case BUILDS_ON -> "That task was finished. The next one builds on it:";
                case REPLIES -> "The user then replied to the agent's answer:";
                case TAKES_OVER, CHECKS, UNKNOWN -> "A later agent was then asked:";
            };
            return task + "\n\n" + link + "\n" + next.task();
        }
    }

    /** Finds the job that {@code continue_from} names, or refuses if it can't be continued. */
    Earlier earlier(String name, Supplier<Path> here) {
        Outcome outcome;
        try {
            outcome = jobs.names().withChanges(name, here);
        } catch (Refusal unknown) {
            throw new Refusal(Advice.ABOUT_JOB_TO_CONTINUE + unknown.getMessage());
        }
        String id = outcome.jobId();
        if (outcome.status() == Status.RUNNING) {
            throw new Refusal(
                    "Job " + id + " is still running, so it can't be continued yet. Wait for it or cancel it first.");
        }
        outcome.requireKnown();
        Path directory = outcome.directory();
        Optional<String> task = jobs.task(id);
        if (directory == null || task.isEmpty()) {
            throw new Refusal("Job " + id + " has no stored task to continue. Ask again with the whole task.");
        }
        List<String> files = jobs.attachedFiles(id);
        String attached = files.isEmpty() ? "" : "\n\nIt came with these files: " + String.join(", ", files);
        return new Earlier(outcome, directory, task.get() + attached, progress(outcome, jobs.steps(id)));
    }

    /**
     * Adds the job's own task, and how far the attempt before got, to the brief of an agent that has seen neither.
     */
    public Brief takingOver(Brief next, Brief original, Outcome attempt, List<String> steps) {
        List<Gathered> brief = joined(List.of(
                original.context(), List.of(new Gathered.Wording(original.task().stripTrailing()))));
        return next.withContext(joined(List.of(
                        List.of(OPENING),
                        section("Original task", brief),
                        progress(attempt, steps),
                        List.of(new Gathered.Wording(attempt.standing().canApply() ? IN_THE_COPY : ""), CLOSING))))
                .withTask("Finish the original task. Keep what is already done, and answer as that task asks.");
    }

    /**
     * Adds the tasks and answers of a conversation's jobs, given oldest first, to the brief for a new session. If they are
     * too long, the oldest are left out.
     */
    public Brief retelling(Brief brief, List<Outcome> turns) {
        List<Gathered> told = new ArrayList<>();
        int room = RETOLD_CHARS;
        int untold = turns.size();
        while (untold > 0 && room > 0) {
            untold--;
            Outcome turn = jobs.find(turns.get(untold).jobId()).current();
            String task = Excerpts.head(jobs.task(turn.jobId()).orElse(""), RETOLD_CHARS / 2);
            String answer = Excerpts.head(turn.ending().answer(), RETOLD_CHARS / 2);
            room -= task.length() + answer.length();
            told.addAll(
                    0,
                    joined(List.of(
                            quoted("You were asked", task, sourcesOf(turn)),
                            quoted("You answered", answer, originsOf(turn, jobs.steps(turn.jobId()))),
                            List.of(new Gathered.Wording(whatBecameOf(turn, brief.isolated()))))));
        }
        Gathered opening = new Gathered.Wording("This continues a conversation with you. Its "
                + (untold == 0 ? "earlier" : "latest") + " turns follow, without their tool calls.\n\n");
        return brief.withContext(joined(
                List.of(List.of(opening), told, brief.context().isEmpty() ? List.of(CLOSING) : brief.context())));
    }

    private static String whatBecameOf(Outcome turn, boolean inCopy) {
        String ended = turn.status() == Status.OK
                ? ""
                : "That turn ended with the status " + turn.status().wireName() + ".\n\n";
        if (turn.changedPaths().isEmpty() || turn.standing() == Changes.Standing.MADE) {
            return ended;
        }
        return ended
                + (turn.standing().canApply() && !inCopy
                        ? "That turn's changes are held, and are not in this directory.\n\n"
                        : "Look at the files to see which of that turn's changes they have.\n\n");
    }

    private List<Gathered> progress(Outcome outcome, List<String> steps) {
        Ending ending = outcome.ending();
        Outcome.Verification check = outcome.verification();
        String lastSteps = steps.stream()
                .skip(Math.max(0, steps.size() - LAST_STEPS))
                .map(step -> Excerpts.head(step, STEP_CHARS))
                .collect(Collectors.joining("\n"));
        // A finished read, such as a review, is continued for the sake of its answer.
        boolean isFindings = outcome.status() == Status.OK && !outcome.access().mayWrite();
        List<String> origins = originsOf(outcome, steps);
        return joined(List.of(
                section(
                        "How it ended",
                        List.of(new Gathered.Wording(outcome.agent() + " ended with the status "
                                + ending.status().wireName() + "."))),
                quoted("Its last steps", lastSteps, origins),
                quoted(
                        "Its last words",
                        Excerpts.tail(ending.answer(), isFindings ? RETOLD_CHARS : ANSWER_CHARS),
                        origins),
                section("Its changes so far" + whereChangesAre(outcome), diff(outcome)),
                check == null || check.passed() || (outcome.reachedCheck() && outcome.status() == Status.INTERRUPTED)
                        ? List.of()
                        : quoted(
                                "The check that failed",
                                "$ " + check.command() + "\n" + check.outputForAgent(),
                                List.of(check.command()))));
    }

    private List<Gathered> diff(Outcome outcome) {
        if (!outcome.access().mayWrite()) {
            return List.of();
        }
        if (outcome.standing() != Changes.Standing.MADE
                && !outcome.standing().canApply()
                && outcome.standing() != Changes.Standing.ON_BRANCH) {
            return List.of(
                    new Gathered.Wording(
                            "Some or all of its changes have since been undone, discarded or replaced. Look at the files to see what is there."));
        }
        try {
            return workspaces
                    .diff(outcome.jobId(), DIFF, Redaction.KEYS_ONLY)
                    .map(ContinuationPrompts::withItsEnd)
                    .orElse(NO_DIFF);
        } catch (Refusal none) {
            return NO_DIFF;
        }
    }

    private static List<Gathered> withItsEnd(DiffPage page) {
        if (page.next() != null) {
            return List.of(page.diff(), new Gathered.Wording("\n(The diff is cut here. Read the files for the rest.)"));
        }
        return page.diff().isEmpty() ? List.of() : List.of(page.diff());
    }

    /** A held result may not merge whole, and the agent is then asked to make a part of it again. */
    private static String whereChangesAre(Outcome job) {
        if (job.standing().canApply()) {
            return " (made in a private copy)";
        }
        if (job.standing() == Changes.Standing.ON_BRANCH) {
            return " (committed to another branch)";
        }
        return job.standing() == Changes.Standing.MADE ? " (made in the working tree; don't apply them again)" : "";
    }

    /** What an agent said may come from any place that its steps or its brief touched. */
    private static List<String> originsOf(Outcome job, List<String> steps) {
        return Stream.concat(steps.stream().filter(step -> !step.startsWith("said:")), sourcesOf(job).stream())
                .toList();
    }

    private static List<String> sourcesOf(Outcome job) {
        return job.subject().sources().stream().map(Path::toString).toList();
    }

    private static List<Gathered> quoted(String title, String text, List<String> origins) {
        return text.isBlank()
                ? List.of()
                : section(title, List.of(new Gathered.Quotation(text.stripTrailing(), origins)));
    }

    private static List<Gathered> section(String title, List<Gathered> body) {
        return body.isEmpty()
                ? List.of()
                : joined(List.of(
                        List.of(new Gathered.Wording("## " + title + "\n\n")),
                        body,
                        List.of(new Gathered.Wording("\n\n"))));
    }

    private static List<Gathered> joined(List<List<Gathered>> parts) {
        return parts.stream().flatMap(List::stream).toList();
    }
}
