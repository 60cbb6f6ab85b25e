package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Columns;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.queue.Backlog;
import dev.agentbridge.core.queue.NewTasks;
import dev.agentbridge.core.queue.TaskList;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "add",
        description = {
            "Add a task, print its id, and start the worker.",
            "A write runs in a sandbox, in a private copy. Its result is held for you, or goes to a branch."
        },
        customSynopsis = {
            "agent-bridge queue add [--write] [OPTIONS] TASK",
            "       agent-bridge queue add [--write] [OPTIONS] --list FILE [--branches]"
        },
        footer = {
            "  agent-bridge queue add --write --verify 'npm test' 'Fix the flaky date test'",
            "  agent-bridge queue add --write --after q1 --branch docs 'Document that fix'",
            "  agent-bridge queue add --write --list TODO.md --branches"
        })
final class QueueAddCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(
            arity = "0..*",
            paramLabel = "TASK",
            hideParamSyntax = true,
            parameterConsumer = TaskArgument.Verbatim.class,
            description = "The whole task as one argument, or - to read it from stdin.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = "--agent",
            paramLabel = "AGENT",
            description =
                    "Wait for this agent, and use no other. Default: auto, the first plan on your list that has room.")
    private String agent = Target.AUTO;

    @Option(
            names = "--list",
            paramLabel = "FILE",
            description = "Add a task for each item of this list that isn't ticked. - reads stdin.")
    private @Nullable String list;

    @Option(
            names = "--after",
            paramLabel = "ID",
            description =
                    "Start from that task's result, which a read-only task gets as a diff. If it fails, this one is skipped.")
    private @Nullable String after;

    @Option(
            names = "--branch",
            paramLabel = "NAME",
            description = "With --write, commit the result to this new branch.")
    private @Nullable String branch;

    @Option(
            names = "--branches",
            description = "With --write, commit each result to a branch that is named after its task.")
    private boolean branches;

    @Option(names = "--unconfined", description = "Let a write run without a sandbox, as an agent that has none must.")
    private boolean unconfined;

    @Option(
            names = {"--timeout", "--timeout-seconds"},
            paramLabel = "SECONDS",
            description =
                    "The time limit, up to 28800, which is 8 hours. It starts anew after a wait or a reply. Default: 3600.")
    private @Nullable Long timeoutSeconds;

    @Mixin
    private AskOptions options = new AskOptions();

    @Option(names = "--stdin", description = "Attach piped input to TASK.")
    private boolean stdin;

    /** These are taken so that any command line of {@code ask} works here. A queued write is always held, with an undo. */
    @Option(
            names = {"--hold", "--isolate", "--no-undo"},
            hidden = true)
    @SuppressWarnings("UnusedVariable")
    private boolean[] impliedOptions = {};

    @Option(names = "--no-isolate", hidden = true)
    private boolean inPlace;

    QueueAddCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException {
        Target target = WrongUsage.unlessAgent("--agent", agent, invocation.agentNames());
        words.forEach(word -> TaskArgument.requireNoOption(word, spec));
        options.checkUsage(target, invocation.vendors());
        JobRequest shared = options.request(target, "", invocation)
                .timeout(AskOptions.timeout(timeoutSeconds, Backlog.LONGEST_TIMEOUT)
                        .orElse(Backlog.DEFAULT_TIMEOUT))
                .build();
        checkUsage(shared);
        TaskList tasks = list != null
                ? readList(list)
                : new TaskList(List.of(new TaskArgument(words, stdin).text(invocation)), 0);
        Backlog backlog = invocation.bridge().backlog();
        List<TaskRecord> added = backlog.add(new NewTasks(shared, tasks.tasks(), after, branch, branches, unconfined));
        added.forEach(task -> invocation.out().println(task.id()));
        String count = "Added " + Excerpts.count(added.size(), "task")
                + (added.get(0).writes() ? "" : " that can only read")
                + (tasks.ticked() == 0 ? "." : ", and left out " + tasks.ticked() + " that you have ticked.");
        invocation.terminal().err().println(count + (added.get(0).writes() ? "" : " For edits, pass --write."));
        if (list != null) {
            // A list may hold more than its writer meant, and this is the moment to notice that.
            added.forEach(task -> invocation
                    .terminal()
                    .err()
                    .println(Columns.cut("  " + task.id() + "  " + task.title(), QueueReport.WIDTH)));
        }
        QueueChanges.startWorker(backlog, invocation);
        return ExitCode.OK;
    }

    private void checkUsage(JobRequest shared) {
        WrongUsage.unless(list != null || !words.isEmpty(), "Give the task, or a list of tasks with --list FILE.");
        if (words.size() == 2 && invocation.agentNames().contains(words.get(0))) {
            throw new WrongUsage("Here the agent is an option, so pass --agent " + words.get(0) + ".");
        }
        if (!words.isEmpty()) {
            new TaskArgument(words, stdin).checkUsage("task", spec);
        }
        WrongUsage.unless(list == null || words.isEmpty(), "Give either a task or --list, but not both.");
        WrongUsage.unless(
                list == null || !stdin, "--stdin is for a single task. To read the list from stdin, pass --list -.");
        WrongUsage.unless(
                list == null || branch == null, "Each task of a list needs a branch of its own, so pass --branches.");
        WrongUsage.unless(
                list == null || shared.title() == null, "Each task of a list has its own title, so leave out --title.");
        WrongUsage.unless(
                list == null || (shared.sessionId() == null && shared.continueFrom() == null),
                "--session and --continue-from are for a single task.");
        WrongUsage.unless(branch == null || !branches, "Give either --branch or --branches, but not both.");
        WrongUsage.unless(
                shared.access().mayWrite() || (branch == null && !branches),
                "Only a task that may edit files can make a branch, so pass --write.");
        WrongUsage.unless(!inPlace, "A queued write always runs in a private copy, so leave out --no-isolate.");
    }

    private TaskList readList(String name) throws IOException {
        if (name.equals("-")) {
            return TaskList.read(invocation.terminal().in(), "The list on stdin");
        }
        Path file =
                invocation.environment().resolve(name, invocation.environment().workingDirectory());
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new Refusal("--list takes a file, and " + file + " can't be read.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return TaskList.read(in, file.toString());
        }
    }
}
