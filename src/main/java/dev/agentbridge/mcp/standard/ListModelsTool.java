package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Parameter;
import dev.agentbridge.mcp.tool.Reply;
import dev.agentbridge.mcp.tool.Shape;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** An agent's {@code list_*_models} tool. */
final class ListModelsTool implements Tool {
    private static final Parameter<String> FILTER = optional("filter", Shape.TEXT, "Words in the id or name");

    private final Descriptor agent;
    private final String description;
    private final Bridge bridge;

    ListModelsTool(Descriptor agent, String description, Bridge bridge) {
        this.agent = agent;
        this.description = description;
        this.bridge = bridge;
    }

    @Override
    public Definition definition() {
        return new Definition(
                "list_" + agent.name() + "_models",
                description + (agent.billing() == null ? "" : " " + agent.billing()),
                true,
                List.of(FILTER));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        String filter = arguments.find(FILTER).orElse("");
        return progress -> reply(bridge.listModels(definition().name(), Target.parse(agent.name())), filter);
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(agent.name(), null, 0);
    }

    private Reply reply(ModelList list, String filter) {
        if (list.status().isError()) {
            return rejection(list.status(), whyEmpty(list, filter));
        }
        List<String> words = List.of(filter.strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
        List<String> lines = list.models().stream()
                .map(ModelList.Model::line)
                .filter(line -> words.stream().allMatch(line.toLowerCase(Locale.ROOT)::contains))
                .toList();
        String text = String.join("\n", lines);
        String receipt =
                "status: ok\nmodels: " + lines.size() + " of " + list.models().size();
        if (text.length() > JobReply.PAGE_CHARS) {
            // The list is cut at the end of a line, because a model that saw half an id might guess the rest.
            text = text.substring(0, Math.max(1, text.lastIndexOf('\n', JobReply.PAGE_CHARS)));
            receipt += "\nnext: only the first " + text.lines().count() + " fit. Narrow the list with filter.";
        }
        if (agent.billing() != null) {
            receipt += "\nnote: " + agent.billing();
        }
        if (!list.complete()) {
            receipt += "\nnote: " + agent.title() + "'s listing may have been cut short.";
        }
        return Reply.of(Status.OK, lines.isEmpty() ? whyEmpty(list, filter) : text, receipt);
    }

    private String whyEmpty(ModelList list, String filter) {
        return list.models().isEmpty()
                ? Objects.requireNonNullElse(list.problem(), agent.title() + " listed no models.")
                : "No model matches \"" + Excerpts.oneLine(filter, 80) + "\". Try fewer words, or no filter.";
    }
}
