package dev.agentbridge.mcp.standard;

import static dev.agentbridge.mcp.tool.Parameter.optional;
import static dev.agentbridge.mcp.tool.Parameter.required;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.disk.OperatingSystem;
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
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An agent's {@code ask_*} tool. */
final class AskTool implements Tool {
    static final Parameter<String> CWD = optional("cwd", Shape.TEXT, "Repository root");

    private static final Parameter<String> TASK = required(
            "task",
            Shape.TEXT,
            "All the agent is told. Give: goal and reason, decisions made, what was tried, files in scope");
    private static final Parameter<String> TITLE = optional("title", Shape.TEXT, "A few words, for job lists");
    private static final Parameter<String> MODE = optional(
            "mode", Shape.oneOf(List.of("plan", "write")), "plan (default) only reads; write edits and runs commands");
    private static final Parameter<Long> WAIT = optional("wait_seconds", Shape.atLeast(0), "0 returns without waiting");
    private static final Parameter<Long> RETRIES =
            optional("retries", Shape.between(0, JobRequest.MAX_RETRIES), "Retries after a failed verify or conflict");
    private static final Parameter<Boolean> ISOLATE =
            optional("isolate", Shape.FLAG, "Write in a private copy, then merge; allows parallel writes");
    private static final Parameter<Boolean> HOLD = optional("hold", Shape.FLAG, "Isolate, and merge only on apply");
    private static final Parameter<String> SESSION = optional("session_id", Shape.TEXT, "Continue this conversation");
    private static final Parameter<List<String>> FILES =
            optional("files", Shape.TEXTS, "Text or images under cwd to attach");
    private static final Parameter<String> VERIFY = optional(
            "verify",
            Shape.TEXT,
            (OperatingSystem.WINDOWS ? "PowerShell 5.1 command (no &&)" : "Shell command") + " run after a write");
    private static final Parameter<String> CONTINUE_FROM =
            optional("continue_from", Shape.TEXT, "Id of an unfinished job or a review to take over");

    private static final Parameter<String> EFFORT = optional("effort", Shape.EFFORT, "");
    private static final Parameter<BigDecimal> BUDGET = optional("max_budget_usd", Shape.DOLLARS, "");
    private static final Parameter<String> SCHEMA = optional("schema", Shape.JSON_SCHEMA, "JSON Schema for the answer");
    private static final Parameter<Boolean> WEB = optional("web", Shape.FLAG, "Allow web search");

    private final Descriptor agent;
    private final Descriptor.ToolText text;
    private final Bridge bridge;
    private final Waiter waiter;

    AskTool(Descriptor agent, Descriptor.ToolText text, Bridge bridge, Waiter waiter) {
        this.agent = agent;
        this.text = text;
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        return definition("");
    }

    @Override
    public Definition definition(String client) {
        boolean readOnly = bridge.readOnly(null);
        List<Parameter<?>> parameters = new ArrayList<>(List.of(
                TASK,
                TITLE,
                readOnly ? MODE.unlisted() : MODE,
                model(),
                CWD,
                timeout(bridge.defaultTimeout()),
                WAIT,
                SESSION,
                FILES,
                readOnly ? VERIFY.unlisted() : VERIFY,
                readOnly ? RETRIES.unlisted() : RETRIES,
                readOnly ? ISOLATE.unlisted() : ISOLATE,
                readOnly ? HOLD.unlisted() : HOLD,
                CONTINUE_FROM));
        offer(parameters, EFFORT, AgentOptions.Choice.EFFORT);
        offer(parameters, BUDGET, AgentOptions.Choice.BUDGET);
        offer(parameters, SCHEMA, AgentOptions.Choice.SCHEMA);
        offer(parameters, WEB, AgentOptions.Choice.WEB);
        String commits = agent.has(Descriptor.Trait.CANNOT_COMMIT) ? ", and can't commit." : ".";
        String writes = readOnly ? " Writing is switched off." : " A write returns its diff" + commits;
        String description = agent.ownsClient(client)
                ? "Start another " + agent.title()
                        + ", on your own plan and cap, without your context. Use it only for a fresh look, or when the user asks."
                : text.description();
        return new Definition(agent.askTool(), description + writes, false, parameters);
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return Here.dependsOnClient(arguments.word(CWD)) || Here.isLast(arguments.word(CONTINUE_FROM));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        Duration usual = bridge.defaultTimeout();
        String cwd = arguments.find(CWD).orElse(null);
        Here here = new Here(bridge, call);
        String session = arguments.word(SESSION);
        String continued = arguments.word(CONTINUE_FROM);
        // With a cwd, the core looks for the last job there.
        if (cwd == null && continued != null) {
            continued = here.jobName(continued);
        }
        if (cwd == null && call.directory() != null && access(arguments).mayWrite()) {
            Optional.ofNullable(session)
                    .flatMap(bridge::session)
                    .ifPresent(earlier -> here.checkWriteGoesOnIn(earlier.directory(), SESSION.name()));
            Optional.ofNullable(continued)
                    .map(name -> bridge.job(name).current().directory())
                    .ifPresent(earlier -> here.checkWriteGoesOnIn(earlier, CONTINUE_FROM.name()));
        }
        JobRequest request = JobRequest.builder(agent.askTool(), agent.name(), arguments.get(TASK))
                .host(bridge.vendors().hostOf(call.client()))
                .title(arguments.find(TITLE).orElse(null))
                .access(access(arguments))
                .model(arguments.word(model()))
                .directory(here.directory(cwd, session != null || continued != null))
                .timeout(arguments.find(timeout(usual)).map(Duration::ofSeconds).orElse(usual))
                .retries(arguments.find(RETRIES).orElse(0L).intValue())
                .sessionId(session)
                .files(arguments.find(FILES).orElse(List.of()))
                .verify(arguments.find(VERIFY).orElse(null))
                .isolation(Isolation.asked(
                        arguments.find(ISOLATE).orElse(null),
                        arguments.find(HOLD).orElse(false)))
                .continueFrom(continued)
                .options(AgentOptions.builder()
                        .effort(arguments.word(EFFORT))
                        .maxBudgetUsd(arguments.find(BUDGET).orElse(null))
                        .schema(arguments.word(SCHEMA))
                        .web(arguments.find(WEB).orElse(false))
                        .build())
                .build();
        Duration patience = arguments
                .find(WAIT)
                .map(seconds -> Duration.ofSeconds(Math.min(seconds, Call.UNLIMITED.toSeconds())))
                .orElse(call.patience());
        return waiter.submit(request, call.withPatience(patience), (job, outcome) -> JobReply.of(job, outcome, 0));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(agent.name(), access(arguments), arguments.length(TASK));
    }

    private void offer(List<Parameter<?>> parameters, Parameter<?> parameter, AgentOptions.Choice option) {
        if (agent.options().contains(option)) {
            parameters.add(parameter);
        }
    }

    private static Parameter<Long> timeout(Duration usual) {
        return optional(
                "timeout_seconds", Shape.between(1, JobRequest.MAX_TIMEOUT_SECONDS), "Default " + usual.toSeconds());
    }

    private Parameter<String> model() {
        return optional("model", Shape.TEXT, text.modelHint());
    }

    private static Access access(Arguments arguments) {
        return "write".equals(arguments.word(MODE)) ? Access.FULL : Access.READ;
    }
}
