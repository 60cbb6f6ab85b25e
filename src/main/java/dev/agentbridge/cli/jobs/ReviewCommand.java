package dev.agentbridge.cli.jobs;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Vocabulary;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "review",
        customSynopsis = "agent-bridge review [REF | --staged] [--reviewer AGENT[:MODEL]]... [QUESTION]",
        description = "Get a second opinion on a diff; by default the uncommitted one.",
        footer = {
            "  agent-bridge review",
            "  agent-bridge review --staged 'Is this safe to deploy?'",
            "  agent-bridge review main...HEAD --reviewer {agent3} --reviewer {agent2}"
        })
public final class ReviewCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(
            arity = "0..2",
            paramLabel = "REF QUESTION",
            hideParamSyntax = true,
            description =
                    "Review the changes since the git ref REF, or in the range A...B. A single argument that contains a space or a ? is taken as the question.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--staged", description = "Review what is staged.")
    private boolean staged;

    @Option(
            names = "--reviewer",
            paramLabel = "AGENT[:MODEL]",
            description =
                    "An agent to ask, AGENT@ACCOUNT or auto. Repeatable. Default: the plans on your list, or else the usual agents.")
    private List<String> reviewers = new ArrayList<>();

    @Option(
            names = "--other",
            hidden = true,
            description = "Ask the first agent besides the calling host that has room. For the plugin.")
    private boolean other;

    public ReviewCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (staged && words.size() > 1) {
            throw new WrongUsage("Choose REF or --staged, and put the question in quotes.");
        }
        boolean hasRef = words.size() > 1
                || (!staged && words.size() == 1 && !words.get(0).matches("(?s).*[\\s?].*"));
        String question = words.size() > (hasRef ? 1 : 0)
                ? words.get(words.size() - 1)
                : "Review these changes. List bugs, risks and missing tests, worst first, each with its file and line.";
        String diff = staged ? "staged" : "uncommitted";
        Review review = new Review(
                Review.TOOL,
                question,
                other
                        ? List.of(Review.ANOTHER)
                        : reviewers.stream()
                                .map(typed -> WrongUsage.unlessAgent(
                                        "--reviewer",
                                        typed,
                                        Vendors.names(invocation.vendors().agents())))
                                .toList(),
                hasRef ? words.get(0) : diff,
                null,
                invocation.host(),
                Vocabulary.FLAGS);
        Outcome outcome = ProgressLine.follow(
                invocation, "INT", progress -> invocation.bridge().secondOpinion(review, progress));
        return OutcomePrinter.print(outcome, false, invocation);
    }
}
