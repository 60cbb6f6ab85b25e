package dev.agentbridge.mcp.standard;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.mcp.tool.Tool;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The default toolset. Its texts are kept short because they use tokens in every conversation of the host. */
public final class StandardTools {
    private static final String ADVICE = """
            Call these tools yourself; use a delegating subagent only if the user names it.
            Delegate large pieces. A small edit or quick question costs more to explain and check than to do, \
            so keep it, and keep work that needs a tool only you have.
            The other agent sees only your task and the repository. Always give the goal and its reason, \
            the decisions made, what was tried and the files in scope, and pass a short title. Then add:
            - to build: what done means, a file whose conventions to copy, what not to touch, and a check as verify, with retries
            - to find out: the exact question, and the form of the answer
            - to debug: the exact error, how to reproduce it, and what is ruled out
            - to review: which changes, their intent and your worries, but not your verdict
            Never guess a model id: leave it out or look it up. \
            If a call answers "running", call job_result; don't start it again. \
            Raise timeout_seconds for long work, and start several jobs with wait_seconds 0. \
            After a write, trust the diff over the agent's account. If the receipt lacks it, call job_result with view diff.""";

    private final List<Descriptor> agents;
    private final Bridge bridge;
    private final UsersPlans plans;

    /** Looks once at which agents the user has. A host reads the texts only when it starts the server. */
    public StandardTools(Environment environment, Bridge bridge) {
        this.agents = bridge.vendors().listed(environment);
        this.bridge = bridge;
        this.plans = plans(bridge);
    }

    /**
     * Returns the server's instructions. If the client will shorten them, the advice on which agent to use for what
     * comes within the first 250 characters.
     */
    public String instructions(String client) {
        boolean willBeCut = bridge.vendors()
                .limitsOf(client)
                .filter(ClientLimits::cutsInstructions)
                .isPresent();
        StringBuilder words = new StringBuilder(
                willBeCut
                        ? "Delegates to other vendors' plans. "
                        : "Hands work to another vendor's coding agent, on that vendor's subscription. ");
        Delegates delegates = plans.forHost(client);
        for (Descriptor agent : delegates.agreed()) {
            boolean web = agent.options().contains(AgentOptions.Choice.WEB);
            words.append("Use " + agent.askTool() + " " + text(agent).purpose()
                    + (web ? ", and with web for research. " : ", never for web research. "));
        }
        for (Descriptor agent : delegates.onRequest()) {
            words.append("Use " + agent.askTool() + " only when the user asks for " + agent.title() + ". ");
        }
        words.append(
                delegates.agreed().isEmpty()
                        ? "Call no agent that the user has not asked for. "
                        : "Use second_opinion to hear from several. Call any other agent only when the user asks for it. ");
        return words + ADVICE;
    }

    /** An agent that the user lacks keeps its tool, because clients and permission rules know the tools by name. */
    public List<Tool> tools(Waiter waiter) {
        List<Tool> tools = new ArrayList<>();
        List<String> agreed = Vendors.names(plans.all().agreed());
        for (Descriptor agent : agents) {
            tools.add(
                    new AskTool(agent, agreed.contains(agent.name()) ? text(agent) : onRequest(agent), bridge, waiter));
        }
        for (Descriptor agent : agents) {
            String listing = text(agent).modelListing();
            if (listing != null) {
                tools.add(new ListModelsTool(agent, listing, bridge));
            }
        }
        tools.add(new SecondOpinionTool(plans, bridge, waiter));
        tools.add(new JobResultTool(bridge, waiter));
        tools.add(new JobControlTool(bridge, waiter));
        tools.add(new StatusTool(bridge));
        return tools;
    }

    private static Descriptor.ToolText text(Descriptor askable) {
        return Objects.requireNonNull(askable.tool());
    }

    private static Descriptor.ToolText onRequest(Descriptor agent) {
        Descriptor.ToolText usual = text(agent);
        return new Descriptor.ToolText(
                "Delegate to " + agent.title() + ", on its own subscription, only if the user asks for it.",
                usual.purpose(),
                usual.modelHint(),
                usual.modelListing());
    }

    /** Faulty settings are reported by each call, since users rarely see why a server failed to start. */
    private static UsersPlans plans(Bridge bridge) {
        try {
            return bridge.usersPlans();
        } catch (Refusal unreadable) {
            return UsersPlans.none(bridge.vendors());
        }
    }
}
