package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.queue.Backlog;
import dev.agentbridge.core.queue.QueueState;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The short commands that change what is already in the queue. */
final class QueueChanges {
    private QueueChanges() {}

    /** Starts the worker after a change. If that fails, the message says that the change is stored, so nobody repeats it. */
    static void startWorker(Backlog backlog, Invocation invocation) {
        try {
            if (!backlog.ensureWorker()) {
                invocation.terminal().err().println("No task can start yet. `agent-bridge queue` says why.");
            }
        } catch (IOException e) {
            throw new Refusal("That is stored, but the queue's worker could not be started: " + e.getMessage()
                    + ". Mend that, and run `agent-bridge queue start`.");
        }
    }

    @Command(
            name = "reply",
            description = "Answer a task's question, or ask for more. It goes on in its conversation.",
            footer = {"  agent-bridge queue reply q3 'Keep the old name as an alias'"})
    static final class Reply implements Callable<Integer> {
        private final Invocation invocation;

        @Spec
        private CommandSpec spec = CommandSpec.create();

        @Parameters(index = "0", paramLabel = "ID", description = "The task's id, such as q3.")
        private String id = "";

        @Parameters(
                index = "1..*",
                arity = "1..*",
                paramLabel = "TEXT",
                hideParamSyntax = true,
                parameterConsumer = TaskArgument.Verbatim.class,
                description = "Your reply as one argument, or - to read it from stdin.")
        private List<String> words = new ArrayList<>();

        Reply(Invocation invocation) {
            this.invocation = invocation;
        }

        @Override
        public Integer call() throws IOException {
            TaskArgument reply = new TaskArgument(words, /* attachesStdin= */ false);
            reply.checkUsage("reply", spec);
            Backlog backlog = invocation.bridge().backlog();
            backlog.reply(id, reply.text(invocation));
            invocation.out().println("Task " + id + " goes on with your reply.");
            startWorker(backlog, invocation);
            return ExitCode.OK;
        }
    }

    @Command(
            name = "retry",
            description = {
                "Try a task again, from the work that it has kept.",
                "For a waiting task, this tries the plans now, as after you have raised a limit."
            },
            footer = {"  agent-bridge queue retry q3", "  agent-bridge queue retry --failed"})
    static final class Retry implements Callable<Integer> {
        private final Invocation invocation;

        @Parameters(paramLabel = "ID", description = "The task's id, such as q3.")
        private List<String> ids = List.of();

        @Option(names = "--failed", description = "Retry every task that has failed.")
        private boolean failed;

        Retry(Invocation invocation) {
            this.invocation = invocation;
        }

        @Override
        public Integer call() throws IOException {
            if (ids.isEmpty() != failed) {
                throw new WrongUsage("Give either the ids of the tasks or --failed.");
            }
            Backlog backlog = invocation.bridge().backlog();
            List<TaskRecord> tasks = backlog.retry(ids);
            if (tasks.isEmpty()) {
                invocation.out().println("No task has failed.");
            } else {
                tasks.forEach(task -> invocation.out().println("Task " + task.id() + " is back in line."));
                startWorker(backlog, invocation);
            }
            return ExitCode.OK;
        }
    }

    @Command(
            name = "remove",
            description = {
                "Take a task out of the queue, and stop it if it is running.",
                "A result that it holds stays for seven more days, and its branch stays for good."
            },
            footer = {"  agent-bridge queue remove q3 q4", "  agent-bridge queue remove --done"})
    static final class Remove implements Callable<Integer> {
        private final Invocation invocation;

        @Parameters(paramLabel = "ID", description = "The task's id, such as q3.")
        private List<String> ids = List.of();

        @Option(
                names = "--done",
                description =
                        "Remove the reads that are done, and the writes that have landed, gone to a branch or been discarded.")
        private boolean done;

        Remove(Invocation invocation) {
            this.invocation = invocation;
        }

        @Override
        public Integer call() throws IOException {
            if (ids.isEmpty() != done) {
                throw new WrongUsage("Give either the ids of the tasks or --done.");
            }
            List<QueueState.Entry> removed = invocation.bridge().backlog().remove(ids);
            if (done) {
                invocation.out().println("Removed " + Excerpts.count(removed.size(), "finished task") + ".");
            } else {
                removed.forEach(entry ->
                        invocation.out().println("Removed " + entry.task().id() + "." + whatIsLeft(entry)));
            }
            return ExitCode.OK;
        }

        private static String whatIsLeft(QueueState.Entry entry) {
            TaskRecord task = entry.task();
            if (task.state() == TaskState.RUNNING) {
                return " Its job " + task.jobId() + " is stopped, and keeps its work for seven days.";
            }
            return entry.fate() != null && entry.fate().canApply()
                    ? " Its result is held for seven more days, as job " + task.workSoFar() + "."
                    : "";
        }
    }

    @Command(
            name = "stop",
            description = "Stop the worker and its running tasks, which keep their work.",
            footer = {"  agent-bridge queue stop"})
    static final class Stop implements Callable<Integer> {
        private final Invocation invocation;

        Stop(Invocation invocation) {
            this.invocation = invocation;
        }

        @Override
        public Integer call() throws IOException, InterruptedException {
            boolean wasRunning = invocation.bridge().backlog().stop();
            invocation
                    .out()
                    .println(
                            wasRunning
                                    ? "The queue has stopped. `agent-bridge queue start` goes on from where each task was."
                                    : "The queue was not running.");
            return ExitCode.OK;
        }
    }

    @Command(
            name = "start",
            description = "Go on from where each task was, as after a reboot or a new login.",
            footer = {"  agent-bridge queue start"})
    static final class Start implements Callable<Integer> {
        private final Invocation invocation;

        Start(Invocation invocation) {
            this.invocation = invocation;
        }

        @Override
        public Integer call() throws IOException {
            Backlog backlog = invocation.bridge().backlog();
            List<String> missing = backlog.resume();
            boolean isNeeded = backlog.ensureWorker();
            if (!missing.isEmpty()) {
                throw new Refusal(
                        "Some tasks were added with " + Excerpts.listed(missing, "and")
                                + " set, and can't start without that value. Any others go on. `agent-bridge queue` says what to do.");
            }
            invocation
                    .out()
                    .println(
                            isNeeded
                                    ? "The queue is running."
                                    : "No task can start. `agent-bridge queue` shows how they stand.");
            return ExitCode.OK;
        }
    }
}
