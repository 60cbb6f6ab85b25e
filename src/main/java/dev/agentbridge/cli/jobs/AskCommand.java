package dev.agentbridge.cli.jobs;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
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
        footerHeading = "%nExamples:%n")
public final class AskCommand implements Callable<Integer> {
    /**
     * The most that we read from stdin, so that an endless pipe cannot fill the memory. It is above the core's limit
     * for a task, so that the user gets the core's refusal, which names that limit.
     */
    private static final int MAX_STDIN_BYTES = 16 << 20;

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
            parameterConsumer = Verbatim.class,
            description = "The whole task as one argument, or - to read it from stdin.")
    private List<String> words = new ArrayList<>();

    @Mixin
    private AskOptions options = new AskOptions();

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
        List<String> agents = agents();
        command.usageMessage()
                .customSynopsis("agent-bridge ask " + String.join("|", agents) + "|auto [--write] [OPTIONS] TASK")
                .footer(
                        "  agent-bridge ask " + agents.get(0) + " 'Where is the retry logic?'",
                        "  agent-bridge ask " + agents.get(0) + " --write --verify 'mvn -q test' 'Rename Foo to Bar'",
                        "  make 2>&1 | agent-bridge ask " + agents.get(agents.size() - 1)
                                + " --stdin 'Why does this fail?'");
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkUsage();
        Bridge bridge = invocation.bridge();
        JobRequest request = options.request(
                        Target.parse(agent), task(), bridge.defaultTimeout(), invocation.environment())
                .withHost(invocation.host());
        Outcome outcome = background
                ? bridge.background().start(request)
                : ProgressLine.follow(invocation, "INT", progress -> bridge.submit(request, progress));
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
        Target target = Target.parse(agent);
        if (!agents().contains(target.agent()) && !target.isAuto()) {
            throw new WrongUsage(
                    "Name " + Excerpts.listed(agents(), "or") + " first, not '" + Excerpts.oneLine(agent, 40) + "'.");
        }
        // A misspelt option must not be sent, and paid for, as a task, even if there is no other task.
        boolean verbatim = spec.commandLine().getParseResult().originalArgs().contains("--");
        for (String word : words) {
            if (!verbatim && word.matches("--?[a-z][a-z-]*(=\\S*)?")) {
                throw new WrongUsage("Unknown option: '" + word + "'");
            }
        }
        if (stdin && words.get(0).equals("-")) {
            throw new WrongUsage("stdin can be the task or be attached to it, but not both.");
        }
        if (words.size() > 1) {
            throw new WrongUsage("The task must be one argument. Put it in quotes.");
        }
        options.checkUsage(target, invocation.vendors());
    }

    private List<String> agents() {
        return Vendors.names(invocation.vendors().askable());
    }

    private String task() throws IOException {
        if (words.get(0).equals("-")) {
            return input();
        }
        return stdin ? words.get(0) + "\n\n<stdin>\n" + input().stripTrailing() + "\n</stdin>" : words.get(0);
    }

    private String input() throws IOException {
        return Unicode.decode(invocation.terminal().in().readNBytes(MAX_STDIN_BYTES))
                .orElseThrow(
                        () -> new Refusal("The input on stdin is not UTF-8 text, or is far too long. Send at most 4 MB,"
                                + " and convert another encoding first, as with `iconv -f WINDOWS-1250 -t UTF-8`."));
    }

    /** Takes an argument as it is. Otherwise picocli would take a task such as "-help me" for {@code -h}. */
    static final class Verbatim implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> arguments, ArgSpec words, CommandSpec command) {
            words.<List<String>>getValue().add(arguments.pop());
        }
    }
}
