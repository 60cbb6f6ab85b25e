package dev.agentbridge.cli.jobs;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.core.plans.Candidate;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "handoff",
        description = {
            "Hand your own conversation off to another agent.",
            "It takes the latest conversation that you had in this directory, with any host, and says which. The answer goes to stdout; progress and the receipt go to stderr. Ctrl-C cancels."
        },
        footer = {
            "  agent-bridge handoff --print",
            "  agent-bridge handoff --to {agent1} --write",
            "  agent-bridge handoff --from {agent3} --to {agent2} 'Check the plan for gaps'"
        })
public final class HandOffCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Option(
            names = "--from",
            paramLabel = "HOST",
            description = "The program in which you had the conversation. Default: any.")
    private @Nullable String from;

    @Option(names = "--session", paramLabel = "ID", description = "Take this conversation, not the latest.")
    private @Nullable String session;

    @Option(
            names = "--to",
            paramLabel = "AGENT[:MODEL]",
            description =
                    "The agent that takes over, AGENT@ACCOUNT or auto. Default: the first other plan on your list that has room.")
    private @Nullable String to;

    @Option(names = "--write", description = "Let the agent edit files and run commands. Default: read-only.")
    private boolean write;

    @Option(
            names = "--no-undo",
            description = "With --write, run even where no snapshot can be taken, and so without an undo.")
    private boolean noUndo;

    @Option(names = "--print", description = "Show what the agent would be given, and send nothing.")
    private boolean print;

    @Parameters(
            arity = "0..1",
            paramLabel = "TASK",
            description = "What the agent should do. Default: continue the conversation's work.")
    private String task = "";

    public HandOffCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Bridge bridge = invocation.bridge();
        HandOffs handOffs = bridge.handOffs();
        if (from != null) {
            WrongUsage.unlessOneOf("--from", from, handOffs.hosts());
        }
        Target named = to == null ? null : WrongUsage.unlessAgent("--to", to, invocation.agentNames());
        UserConversation conversation =
                handOffs.find(from, Folders.real(invocation.environment().requireWorkingDirectory()), session);
        invocation.terminal().err().println(describe(conversation, handOffs));
        Access access = write ? Access.FULL : Access.READ;
        HandOff handOff = new HandOff(
                conversation,
                named != null ? named : taker(handOffs.takerOf(conversation, print ? Access.READ : access)),
                access,
                task,
                noUndo);
        if (print) {
            invocation.out().print(TerminalText.plain(handOffs.preview(handOff)));
            OutcomePrinter.requireWritten(invocation.out());
            return ExitCode.OK;
        }
        Outcome outcome = ProgressLine.follow(invocation, "INT", progress -> handOffs.start(handOff, progress));
        return OutcomePrinter.print(outcome, false, invocation);
    }

    /**
     * Returns the agent to hand off to. {@code --print} sends nothing, so if no agent can take the work now, it uses
     * the first one that was passed over.
     */
    private Target taker(Choice choice) {
        return choice.chosen()
                .map(Candidate::target)
                .or(() -> choice.passedOver().stream()
                        .filter(any -> print)
                        .map(Candidate::target)
                        .findFirst())
                .orElseThrow(() -> choice.refusal("To hand it to another agent, name that with --to."));
    }

    private String describe(UserConversation conversation, HandOffs handOffs) {
        String last = handOffs.lastWords(conversation)
                .map(words -> ", where you last wrote: " + Excerpts.oneLine(words, 80))
                .orElse("");
        Path here = Folders.real(invocation.environment().workingDirectory());
        String place =
                here.startsWith(conversation.directory()) ? "" : ", which goes on in " + conversation.directory();
        return "Taking the conversation " + Excerpts.oneLine(conversation.id(), 80) + " with "
                + conversation.host().title() + " ("
                + invocation.localTime(
                        Instant.ofEpochMilli(conversation.file().toFile().lastModified())) + ")" + place + last;
    }
}
