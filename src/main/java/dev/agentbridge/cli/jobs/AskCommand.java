package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.time.Duration;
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
        name = "ask",
        description = {
            "Hand one task to another agent.",
            "The answer goes to stdout; progress and the receipt go to stderr. Ctrl-C cancels."
        },
        footer = {
            "  agent-bridge ask {agent1} 'Where is the retry logic?'",
            "  agent-bridge ask {agent1} --write --verify 'mvn -q test' 'Rename Foo to Bar'",
            "  agent-bridge ask auto --write --hold --background 'Add tests for the parser'",
            "  make 2>&1 | agent-bridge ask {agent3} --stdin 'Why does this fail?'"
        })
public final class AskCommand implements Callable<Integer> {
    private final Invocation invocation;

    private CommandSpec spec = CommandSpec.create();

    @Parameters(
            index = "0",
            paramLabel = "AGENT",
            description =
                    "Who gets the task: an agent, AGENT@ACCOUNT, or auto for the first plan on your list that has room.")
    private String agent = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "TASK",
            hideParamSyntax = true,
            parameterConsumer = TaskArgument.Verbatim.class,
            description = "The whole task as one argument, or - to read it from stdin.")
    private List<String> words = new ArrayList<>();

    @Mixin
    private AskOptions options = new AskOptions();

    @Option(
            names = {"--timeout", "--timeout-seconds"},
            paramLabel = "SECONDS",
            description = "The time limit, from 1 to 3600. Default: your timeout_seconds setting, or 600.")
    private @Nullable Long timeoutSeconds;

    @Option(
            names = "--isolate",
            negatable = true,
            description =
                    "With --write, work in a private copy and merge it at the end. Default: your isolate setting, or off.")
    private @Nullable Boolean isolate;

    @Option(names = "--hold", description = "Like --isolate, but merge the result only when you run `apply`.")
    private boolean hold;

    @Option(
            names = "--no-undo",
            description = "With --write, run even where no snapshot can be taken, and so without an undo.")
    private boolean noUndo;

    @Option(names = "--stdin", description = "Attach piped input to TASK.")
    private boolean stdin;

    @Option(
            names = "--background",
            description = "Print the job's id and return. The job keeps running without this terminal.")
    private boolean background;

    @Option(names = "--json", description = "Print one JSON object instead of the answer and the receipt.")
    private boolean json;

    public AskCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    /** Called by picocli as it reads this class. */
    @Spec
    void setSpec(CommandSpec command) {
        spec = command;
        command.usageMessage()
                .customSynopsis("agent-bridge ask " + String.join("|", invocation.agentNames())
                        + "|auto [--write] [OPTIONS] TASK");
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkUsage();
        Bridge bridge = invocation.bridge();
        JobRequest request = request(bridge.defaultTimeout());
        Outcome outcome = background
                ? bridge.background().start(request)
                : ProgressLine.follow(invocation, "INT", progress -> bridge.submit(request, progress));
        if (background && outcome.status() == Status.REFUSED) {
            requireRightUsage(bridge, request);
        }
        List<String> notes = isInputWaiting()
                ? List.of("Input was waiting on stdin, and was not sent. To attach it, pass --stdin.")
                : List.of();
        if (!background || json || BackgroundJobs.failedToStart(outcome)) {
            return OutcomePrinter.print(outcome.plusNotes(notes), json, invocation);
        }
        invocation.out().println(outcome.jobId());
        notes.forEach(invocation.terminal().err()::println);
        return ExitCode.OK;
    }

    JobRequest request(Duration usualTimeout) throws IOException {
        Duration timeout = AskOptions.timeout(timeoutSeconds, Duration.ofSeconds(JobRequest.MAX_TIMEOUT_SECONDS))
                .orElse(usualTimeout);
        return options.request(Target.parse(agent), new TaskArgument(words, stdin).text(invocation), invocation)
                .timeout(timeout)
                .isolation(Isolation.asked(isolate, hold))
                .undoOptional(noUndo)
                .build();
    }

    /**
     * Returns true if stdin has input that we were not asked to read. We leave it unread, because it may belong to a
     * loop in the script that called us.
     */
    private boolean isInputWaiting() {
        try {
            return !stdin
                    && !invocation.terminal().interactive()
                    && invocation.terminal().in().available() > 0;
        } catch (IOException closed) {
            return false;
        }
    }

    private void checkUsage() {
        TaskArgument.requireNoOption(agent, spec);
        Target target = WrongUsage.unlessAgent("AGENT", agent, invocation.agentNames());
        new TaskArgument(words, stdin).checkUsage("task", spec);
        options.checkUsage(target, invocation.vendors());
        options.requireWriteFor("--hold", hold);
        options.requireWriteFor("--isolate", Boolean.TRUE.equals(isolate));
    }

    /** A background job is refused in another process, and its record doesn't say whether that was for wrong usage. */
    private static void requireRightUsage(Bridge bridge, JobRequest request) {
        Refusal refusal = bridge.admit(request).refusalSoFar().orElse(null);
        if (refusal != null && refusal.reason() == Refusal.Reason.MISUSE) {
            throw refusal;
        }
    }
}
