package dev.agentbridge.core.admit;

import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes the brief with which one agent takes over another's unfinished work. */
public record HandOvers(Jobs jobs, JobStore store, Workspaces workspaces) {
    private static final int DIFF_BYTES = 200 * 1024;
    private static final int LAST_STEPS = 30;
    private static final int ANSWER_CHARS = 4000;

    /** {@code account} tells how far the earlier agent got. */
    record Earlier(Path directory, String task, String account) {
        String prompt(String newTask) {
            return "You are taking over work that another agent began in this directory.\n\n"
                    + section("Original brief", task) + account + section("Your task now", newTask);
        }

        /** Keeps the first brief through any number of hand-overs, without piling up their diffs. */
        String lastingTask(String newTask) {
            return task + "\n\nA later agent was then asked:\n" + newTask;
        }
    }

    /** The job that {@code continue_from} names. */
    Earlier earlier(String id) {
        Outcome outcome;
        try {
            outcome = jobs.find(id).current();
        } catch (Refusal unknown) {
            throw new Refusal("continue_from: " + unknown.getMessage());
        }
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
        return new Earlier(directory, task.get() + attached, account(outcome, jobs.steps(id)));
    }

    /** The prompt for a successor within one job. */
    public String prompt(Brief original, Outcome attempt, List<String> steps) {
        return new Earlier(original.origin(), original.task(), account(attempt, steps))
                .prompt("Finish the original brief. Keep what is already done, and answer as the brief asks.");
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
                        String.join("\n", steps.subList(Math.max(0, steps.size() - LAST_STEPS), steps.size())))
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
        try {
            Page page = workspaces.diff(outcome.jobId(), 0, DIFF_BYTES);
            return page.text() + (page.next() == null ? "" : "\n(The diff is cut here. Read the files for the rest.)");
        } catch (Refusal none) {
            return "No diff was recorded. Look at the files to see how far it got.";
        }
    }

    private static String section(String title, String body) {
        return body.isBlank() ? "" : "## " + title + "\n\n" + body.stripTrailing() + "\n\n";
    }
}
