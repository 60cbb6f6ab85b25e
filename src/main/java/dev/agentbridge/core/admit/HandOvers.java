package dev.agentbridge.core.admit;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the brief with which one agent takes over another's unfinished work. */
public record HandOvers(Jobs jobs, JobStore store, Workspaces workspaces) {
    private static final DiffRequest DIFF = new DiffRequest(List.of(), 0, 200 * 1024, Duration.ofSeconds(10));
    private static final String NO_DIFF = "No diff was recorded. Look at the files to see how far it got.";
    private static final int LAST_STEPS = 30;
    private static final int STEP_CHARS = 1000;
    private static final int ANSWER_CHARS = 4000;

    /** {@code account} tells how far the earlier agent got. */
    record Earlier(Outcome job, Path directory, String task, String account) {
        /** {@code inCopy} says whether the new agent works in a private copy, which gets any result that is held. */
        String prompt(String newTask, boolean inCopy) {
            String absent = inCopy || !job.standing().canApply()
                    ? ""
                    : "Those changes were made in a private copy, and are not in this directory after all.\n\n";
            return "You are taking over work that another agent began in this directory.\n\n"
                    + section("Original brief", task) + account + absent + section("Your task now", newTask);
        }

        /** Keeps the first brief through any number of hand-overs, without piling up their diffs. */
        String lastingTask(String newTask) {
            return task + "\n\nA later agent was then asked:\n" + newTask;
        }
    }

    /** The job that {@code continue_from} names. */
    Earlier earlier(String name, Supplier<Path> here) {
        Outcome outcome;
        try {
            outcome = jobs.named(name, here).current();
        } catch (Refusal unknown) {
            throw new Refusal("continue_from: " + unknown.getMessage());
        }
        String id = outcome.jobId();
        if (outcome.status() == Status.RUNNING) {
            throw new Refusal("continue_from: job " + id + " is still running. Wait for it or cancel it first.");
        }
        Path directory = outcome.directory();
        Optional<String> task = store.task(id);
        if (directory == null || task.isEmpty()) {
            throw new Refusal("continue_from: job " + id
                    + " has no stored brief to continue. Send the whole brief as a new task.");
        }
        List<String> files = jobs.stored(id).files();
        String attached = files.isEmpty() ? "" : "\n\nIt came with these files: " + String.join(", ", files);
        return new Earlier(outcome, directory, task.get() + attached, account(outcome, jobs.steps(id)));
    }

    /** A write keeps its predecessor's check, or it could end {@code ok} with that still failing. */
    static @Nullable String verifyAfter(Outcome job, Brief asked) {
        String inherited = asked.access().mayWrite() ? job.subject().verify() : null;
        if (asked.verify() == null && inherited != null && inherited.contains(Redaction.HIDDEN)) {
            throw new Refusal("Job " + job.jobId() + "'s verify held a key, which was not stored. Pass verify again.");
        }
        return asked.verify() != null ? asked.verify() : inherited;
    }

    Optional<Outcome> ifKept(String jobId) {
        return store.summary(jobId).map(any -> jobs.find(jobId).current());
    }

    /** The prompt for a successor within one job. */
    public String prompt(Brief original, Outcome attempt, List<String> steps) {
        return new Earlier(attempt, original.origin(), original.task(), account(attempt, steps))
                .prompt("Finish the original brief. Keep what is already done, and answer as the brief asks.", true);
    }

    private String account(Outcome outcome, List<String> steps) {
        Ending ending = outcome.ending();
        Outcome.Verification check = outcome.verification();
        return section(
                        "How it ended",
                        outcome.agent() + " ended with the status "
                                + ending.status().wireName() + ".")
                + section(
                        "Its last steps",
                        steps.stream()
                                .skip(Math.max(0, steps.size() - LAST_STEPS))
                                .map(step -> Excerpts.head(step, STEP_CHARS))
                                .collect(Collectors.joining("\n")))
                + section("Its last words", Excerpts.tail(ending.answer(), ANSWER_CHARS))
                + section("Its changes so far (made in the working tree; don't apply them again)", diff(outcome))
                + section(
                        "The check that failed",
                        check == null || check.passed() ? "" : "$ " + check.command() + "\n" + check.outputTail());
    }

    private String diff(Outcome outcome) {
        if (!outcome.access().mayWrite()) {
            return "";
        }
        if (outcome.standing() != Changes.Standing.MADE && !outcome.standing().canApply()) {
            return "The user has since undone or discarded its changes, or some of them. Look at the files to see what is there.";
        }
        try {
            return workspaces
                    .diff(outcome.jobId(), DIFF, Redaction.KEYS_ONLY)
                    .map(page -> page.text()
                            + (page.next() == null ? "" : "\n(The diff is cut here. Read the files for the rest.)"))
                    .orElse(NO_DIFF);
        } catch (Refusal none) {
            return NO_DIFF;
        }
    }

    private static String section(String title, String body) {
        return body.isBlank() ? "" : "## " + title + "\n\n" + body.stripTrailing() + "\n\n";
    }
}
