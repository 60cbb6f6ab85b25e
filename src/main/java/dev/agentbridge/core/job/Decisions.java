package dev.agentbridge.core.job;

import dev.agentbridge.model.Hold;
import dev.agentbridge.model.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Lists what can be done with a job's changes as they stand, such as undo or apply: as commands for a person, or as
 * tool calls for a model. It offers only steps that can work.
 */
public final class Decisions {
    private Decisions() {}

    /** Returns a line for each command, each after a line break. The commands start with {@code program}. */
    public static String asCommands(Outcome job, String program) {
        StringBuilder lines = new StringBuilder();
        BiConsumer<String, String> add = (purpose, command) -> lines.append("\nTo ")
                .append(purpose)
                .append(": ")
                .append(program)
                .append(' ')
                .append(command.replace("ID", job.jobId()));
        if (job.canUndo()) {
            add.accept("undo", "undo ID");
        }
        if (job.standing().canRedo()) {
            add.accept("redo", "redo ID");
        }
        job.hold().ifPresent(hold -> {
            String apply = "apply ID" + (hold.failedCheck() ? " --force" : "");
            switch (hold.obstacle()) {
                case COLLIDING_LINES -> add.accept("apply with conflict markers" + despite(hold), apply + " --markers");
                case COLLIDING_FILES -> {}
                case BUSY_WORKSPACE ->
                    add.accept("apply, once git and other programs are done with the files" + despite(hold), apply);
                case UNCHECKED -> {
                    add.accept("apply, once you have dealt with what the error names", "apply ID");
                    add.accept("apply without the check", "apply ID --force");
                }
                case NONE, OTHER_BRANCH, UNKNOWN -> add.accept("apply" + despite(hold), apply);
            }
            // No copy can be made of a workspace with unresolved conflicts.
            if (hold.obstacle() != Hold.Reason.BUSY_WORKSPACE) {
                add.accept("run or edit it first", "open ID");
            }
            if (!hold.cutOff()) {
                add.accept(hold.landedPaths().isEmpty() ? "discard" : "discard the rest", "discard ID");
            }
        });
        return lines.toString();
    }

    public static List<String> asToolCalls(Outcome job) {
        List<String> steps = new ArrayList<>();
        if (job.canUndo()) {
            steps.add("if the changes are wrong, job_control with action undo takes them back.");
        }
        job.hold().ifPresent(hold -> {
            String apply = hold.failedCheck()
                    ? "only if the user accepts the failed check, job_control with action apply and force lands the changes"
                    : "job_control with action apply lands the changes if they merge";
            steps.add(
                    switch (hold.obstacle()) {
                        case COLLIDING_LINES ->
                            "the user can apply it with conflict markers: agent-bridge apply " + job.jobId()
                                    + (hold.failedCheck() ? " --force" : "") + " --markers";
                        case COLLIDING_FILES ->
                            "the user can take the job's version from: agent-bridge open " + job.jobId();
                        case BUSY_WORKSPACE -> "once the user has dealt with what the error names, " + apply + ".";
                        case OTHER_BRANCH -> "ask the user which branch it belongs on. There, " + apply + ".";
                        case UNCHECKED ->
                            "only if the user accepts unchecked changes, job_control with action apply and force lands them.";
                        case NONE, UNKNOWN -> apply + ".";
                    });
            if (!hold.cutOff()) {
                steps.add("job_control with action discard drops what has not landed.");
            }
        });
        if (job.standing().canRedo()) {
            steps.add("job_control with action redo puts the changes back.");
        }
        return steps;
    }

    private static String despite(Hold hold) {
        return hold.failedCheck() ? ", although verify failed" : "";
    }
}
