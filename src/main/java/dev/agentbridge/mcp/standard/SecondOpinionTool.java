package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Here;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.List;

/** The {@code second_opinion} tool. It is marked as read-only, which lets Claude Code call it in plan mode. */
final class SecondOpinionTool implements Tool {

    private static final Parameter<String> QUESTION =
            required("question", Shape.TEXT, "Include all the context needed");
    private static final Parameter<String> DIFF =
            optional("diff", Shape.TEXT, "Attach changes: uncommitted, staged, since a git ref, or A...B");

    private final List<Descriptor> agents;
    private final Bridge bridge;
    private final Waiter waiter;

    SecondOpinionTool(List<Descriptor> agents, Bridge bridge, Waiter waiter) {
        this.agents = agents;
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        return new Definition(
                Review.TOOL,
                "Ask several agents one question in parallel, read-only. Use it to check a plan or review a diff.",
                true,
                List.of(QUESTION, reviewers(), DIFF, AskTool.CWD));
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return Here.dependsOnClient(arguments.word(AskTool.CWD));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        Review review = new Review(
                Review.TOOL,
                arguments.get(QUESTION),
                arguments.find(reviewers()).orElse(List.of()).stream()
                        .map(Target::parse)
                        .toList(),
                arguments.word(DIFF),
                new Here(bridge, call).directory(arguments.find(AskTool.CWD).orElse(null), false),
                bridge.vendors().hostOf(call.client()));
        return waiter.own(
                bridge.secondOpinion(review, Observer.NONE), call, (job, outcome) -> JobReply.of(job, outcome, 0));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(null, Access.READ, arguments.length(QUESTION));
    }

    private Parameter<List<String>> reviewers() {
        List<String> all = Vendors.names(agents);
        List<String> usual = Vendors.names(bridge.vendors().with(Descriptor.Trait.CHOSEN_BY_DEFAULT));
        String unnamed = all.size() == 2 && usual.equals(all) ? "both" : Excerpts.listed(usual, "and");
        return optional(
                "reviewers", Shape.TEXTS, "Each " + String.join(", ", all) + " or agent:model. Default " + unnamed);
    }
}
