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
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** {@code ask_cursor} and {@code ask_claude}. */
final class AskTool implements Tool {
    static final Parameter<String> CWD = optional("cwd", Shape.TEXT, "Repository root");

    private static final Parameter<String> TASK = required(
            "task",
            Shape.TEXT,
            "All it sees. Give: root and files in scope, outcome, a file whose conventions to copy, "
                    + "the command that proves it, what not to touch");
    private static final Parameter<String> MODE = optional(
            "mode",
            new Shape.Choice(List.of("plan", "write")),
            "plan (default) only reads; write edits and runs commands");
    private static final Parameter<Long> TIMEOUT = optional("timeout_seconds", new Shape.Whole(1, 3600), "Default 600");
    private static final Parameter<String> SESSION = optional("session_id", Shape.TEXT, "Continue this conversation");
    private static final Parameter<List<String>> FILES =
            optional("files", Shape.TEXTS, "Text or images under cwd to attach");
    private static final Parameter<String> VERIFY = optional("verify", Shape.TEXT, "Shell command run after a write");
    private static final Parameter<String> CONTINUE_FROM =
            optional("continue_from", Shape.TEXT, "Id of an unfinished job to take over");

    private static final Parameter<String> EFFORT = optional("effort", Shape.EFFORT, "");
    private static final Parameter<BigDecimal> BUDGET = optional("max_budget_usd", Shape.DOLLARS, "");
    private static final Parameter<String> SCHEMA =
            optional("schema", new Shape.JsonSchema(List.of("object", "string")), "JSON Schema for the answer");
    private static final Parameter<Boolean> WEB = optional("web", Shape.FLAG, "Allow web search");

    private final Vendor vendor;
    private final Bridge bridge;
    private final Waiter waiter;

    /** What differs between the two tools. */
    record Vendor(String agent, String description, Parameter<String> model, List<Parameter<?>> extras) {
        static final Vendor CURSOR = new Vendor(
                "cursor",
                "Delegate to Cursor's agent, on its own subscription: implementation once the approach is settled, "
                        + "bulk edits, reading many files.",
                optional("model", Shape.TEXT, "From list_cursor_models; never guess"),
                List.of());
        static final Vendor CLAUDE = new Vendor(
                "claude",
                "Delegate to Claude Code, on its own subscription: plans, architecture, review, hard bugs.",
                optional("model", Shape.TEXT, "sonnet, opus or haiku; never guess an id"),
                List.of(EFFORT, BUDGET, SCHEMA, WEB));

        String tool() {
            return "ask_" + agent;
        }
    }

    AskTool(Vendor vendor, Bridge bridge, Waiter waiter) {
        this.vendor = vendor;
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        boolean readOnly = bridge.readOnly();
        List<Parameter<?>> parameters = new ArrayList<>(List.of(
                TASK,
                readOnly ? MODE.unlisted() : MODE,
                vendor.model(),
                CWD,
                TIMEOUT,
                SESSION,
                FILES,
                readOnly ? VERIFY.unlisted() : VERIFY,
                CONTINUE_FROM));
        parameters.addAll(vendor.extras());
        String writes = readOnly ? " Writing is switched off." : " A write returns its diff.";
        return new Definition(vendor.tool(), vendor.description() + writes, false, parameters);
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        String cwd = arguments.find(CWD).orElse(null);
        Brief brief = Brief.builder(vendor.tool(), vendor.agent(), arguments.get(TASK))
                .access(access(arguments))
                .model(arguments.word(vendor.model()))
                .directory(cwd == null ? null : bridge.resolveDirectory(cwd))
                .timeout(arguments.find(TIMEOUT).map(Duration::ofSeconds).orElse(Brief.DEFAULT_TIMEOUT))
                .sessionId(arguments.word(SESSION))
                .files(arguments.find(FILES).orElse(List.of()))
                .verify(arguments.find(VERIFY).orElse(null))
                .continueFrom(arguments.word(CONTINUE_FROM))
                .options(AgentOptions.builder()
                        .effort(arguments.word(EFFORT))
                        .maxBudgetUsd(arguments.find(BUDGET).orElse(null))
                        .schema(arguments.word(SCHEMA))
                        .web(arguments.find(WEB).orElse(false))
                        .build())
                .build();
        return waiter.submit(brief, call, (job, outcome) -> JobReply.of(job, outcome, 0));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(vendor.agent(), access(arguments), arguments.length(TASK));
    }

    private static Access access(Arguments arguments) {
        return "write".equals(arguments.word(MODE)) ? Access.FULL : Access.READ;
    }
}
