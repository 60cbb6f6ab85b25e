package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Call;
import dev.agentbridge.mcp.tool.Definition;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Pending;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Target;
import java.util.List;

/** {@code second_opinion}. Its read-only hint is what lets Claude Code call it in plan mode. */
final class SecondOpinionTool implements Tool {
    private static final Parameter<String> QUESTION = required("question", Shape.TEXT, "With all the context it needs");
    private static final Parameter<List<String>> REVIEWERS =
            optional("reviewers", Shape.TEXTS, "Each cursor, claude or agent:model. Default both");
    private static final Parameter<String> DIFF =
            optional("diff", Shape.TEXT, "Attach changes: uncommitted, or since a git ref");
    private static final Definition DEFINITION = new Definition(
            "second_opinion",
            "Ask several agents one question in parallel, read-only. Use it to check a plan or review a diff.",
            true,
            List.of(QUESTION, REVIEWERS, DIFF, AskTool.CWD));

    private final Bridge bridge;
    private final Waiter waiter;

    SecondOpinionTool(Bridge bridge, Waiter waiter) {
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        return DEFINITION;
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        Review review = new Review(
                DEFINITION.name(),
                arguments.get(QUESTION),
                arguments.find(REVIEWERS).orElse(List.of()).stream()
                        .map(Target::parse)
                        .toList(),
                arguments.word(DIFF),
                arguments.find(AskTool.CWD).map(bridge::resolveDirectory).orElse(null));
        return waiter.own(
                bridge.secondOpinion(review, Observer.NONE), call, (job, outcome) -> JobReply.of(job, outcome, 0));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(null, Access.READ, arguments.length(QUESTION));
    }
}
