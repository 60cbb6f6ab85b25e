package dev.agentbridge.mcp.standard;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.AgentOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The default toolset. Its texts are kept short because they use tokens in every conversation of the host. */
public final class StandardTools {
    private static final String ADVICE = """
            Do the work yourself if it is quicker to do than to explain, or needs a tool only you have.
            The other agent sees nothing but your task. Give it five parts: \
            the repository root and files in scope, the goal, a file whose conventions to copy, \
            a command that checks the work, and what not to touch.
            Never guess a model id: leave it out or look it up. \
            If a call answers "running", call job_result; don't start it again. \
            Pass retries with verify, raise timeout_seconds for long work, and start several jobs with wait_seconds 0. \
            After a write, trust the receipt's diff over the agent's account.""";

    private StandardTools() {}

    /**
     * Returns the server's instructions. If the client will shorten them, the advice on which agent to use for what
     * comes within the first 250 characters.
     */
    public static String instructions(List<Descriptor> agents, String client, boolean willBeCut) {
        StringBuilder words = new StringBuilder(
                willBeCut
                        ? "Delegates to other vendors' plans. "
                        : "Hands work to another vendor's coding agent, on that vendor's subscription. ");
        for (Descriptor agent : agents) {
            if (agent.ownsClient(client)) {
                words.append(
                        agent.askTool()
                                + " is the exception: it spends your own cap and lacks your context, so it saves you nothing. ");
            } else {
                boolean web = agent.options().contains(AgentOptions.Choice.WEB);
                words.append("Use " + agent.askTool() + " " + text(agent).purpose()
                        + (web ? ", and with web for research. " : ", never for web research. "));
            }
        }
        return words + "Use second_opinion to hear from " + (agents.size() == 2 ? "both. " : "several. ") + ADVICE;
    }

    public static List<Tool> create(List<Descriptor> agents, Bridge bridge, Waiter waiter) {
        List<Tool> tools = new ArrayList<>();

        agents.forEach(agent -> tools.add(new AskTool(agent, text(agent), bridge, waiter)));
        for (Descriptor agent : agents) {
            String listing = text(agent).modelListing();
            if (listing != null) {
                tools.add(new ListModelsTool(agent, listing, bridge));
            }
        }
        tools.add(new SecondOpinionTool(agents, bridge, waiter));
        tools.add(new JobResultTool(bridge, waiter));
        tools.add(new JobControlTool(bridge, waiter));
        tools.add(new StatusTool(bridge));
        return tools;
    }

    private static Descriptor.ToolText text(Descriptor askable) {
        return Objects.requireNonNull(askable.tool());
    }
}
