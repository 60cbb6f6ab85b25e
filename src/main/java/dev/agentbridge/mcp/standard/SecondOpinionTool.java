package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.UsersPlans;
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
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;

/** The {@code second_opinion} tool. It is marked as read-only, which lets Claude Code call it in plan mode. */
final class SecondOpinionTool implements Tool {

    private static final Parameter<String> QUESTION =
            required("question", Shape.TEXT, "Include all the context needed");
    private static final Parameter<String> DIFF =
            optional("diff", Shape.TEXT, "Attach changes: uncommitted, staged, since a git ref, or A...B");

    private final UsersPlans plans;
    private final Bridge bridge;
    private final Waiter waiter;

    SecondOpinionTool(UsersPlans plans, Bridge bridge, Waiter waiter) {
        this.plans = plans;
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
                        .map(SecondOpinionTool::reviewer)
                        .toList(),
                arguments.word(DIFF),
                new Here(bridge, call).directory(arguments.find(AskTool.CWD).orElse(null), false),
                bridge.vendors().hostOf(call.client()),
                Vocabulary.TOOLS);
        return waiter.own(
                bridge.secondOpinion(review, Observer.NONE), call, (job, outcome) -> JobReply.of(job, outcome, 0));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(null, Access.READ, arguments.length(QUESTION));
    }

    private Parameter<List<String>> reviewers() {
        Delegates agents = plans.all();
        List<String> named = new ArrayList<>(Vendors.names(agents.agreed()));
        named.addAll(Vendors.names(agents.onRequest()));
        String each = "Each " + (named.isEmpty() ? "agent" : String.join(", ", named)) + " or agent:model";
        return optional("reviewers", Shape.TEXTS, each + ". Default: the user's");
    }

    /** Only a person may choose an account, or leave the choice of the agent to their list. */
    private static Target reviewer(String written) {
        Target reviewer = Target.parse(written);
        if (reviewer.account() != null || reviewer.isAuto()) {
            throw new Refusal("reviewers: \"" + Excerpts.oneLine(written, 60)
                    + "\" is not an agent or agent:model. A tool can't choose an account or auto.");
        }
        return reviewer;
    }
}
