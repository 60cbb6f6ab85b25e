package dev.agentbridge.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A user of the real Claude Code on a plan, whose caps the mock reports, with agent-bridge installed. */
public final class PlanUser {
    /** Side requests, such as the one for a title, have no tools. */
    private static final String MAIN = "\"name\":\"Bash\"";

    private final Sandbox sandbox;
    private MockApi api;
    private List<String> ownOptions = List.of();

    public PlanUser(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        script();
    }

    /** An answer that leaves this share of the 5-hour cap used, an hour before its reset. */
    public static ObjectNode at(double share, ObjectNode turn) {
        return withHeaders(turn, "allowed", "five_hour", share);
    }

    /** An answer that is billed as extra usage, because the 5-hour cap is used up. */
    public static ObjectNode paid(ObjectNode turn) {
        withHeaders(turn, "rejected", "five_hour", 1)
                .withObjectProperty("headers")
                .put("anthropic-ratelimit-unified-overage-status", "allowed")
                .put("anthropic-ratelimit-unified-overage-in-use", "true");
        return turn;
    }

    /** An answer that leaves the 5-hour cap being used too fast to last until its reset. */
    public static ObjectNode runningOut(ObjectNode turn) {
        return at(0.95, turn);
    }

    /** An answer that starts subagents side by side. The arguments are the type and then the task of each. */
    public static ObjectNode starts(String... typesAndTasks) {
        ObjectNode turn = Jsons.object();
        for (int i = 0; i < typesAndTasks.length; i += 2) {
            turn.withArrayProperty("tool_use")
                    .add(MockApi.uses(
                                    "Agent",
                                    "subagent_type",
                                    typesAndTasks[i],
                                    "description",
                                    "Task " + i,
                                    "prompt",
                                    typesAndTasks[i + 1])
                            .get("tool_use"));
        }
        return turn;
    }

    public static ObjectNode limit() {
        return withHeaders(error(429), "rejected", "five_hour", 1);
    }

    public static ObjectNode error(int status) {
        return Jsons.object(
                "error",
                Jsons.object("status", status, "type", status == 429 ? "rate_limit_error" : "api_error"),
                "repeat",
                true,
                "match",
                MAIN);
    }

    public static ObjectNode withHeaders(ObjectNode turn, String status, String claim, double share) {
        long reset = Instant.now().getEpochSecond() + 3600;
        Map.of(
                        "status",
                        status,
                        "reset",
                        reset,
                        "representative-claim",
                        claim,
                        "5h-utilization",
                        share,
                        "5h-reset",
                        reset)
                .forEach((name, value) -> turn.withObjectProperty("headers")
                        .put("anthropic-ratelimit-unified-" + name, value.toString()));
        return turn.put("match", MAIN);
    }

    /** Every Claude Code that starts from now on gets these turns. */
    public void script(JsonNode... turns) throws IOException {
        api = MockApi.start(sandbox, turns);
        sandbox.unset("ANTHROPIC_API_KEY")
                .set("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
                .set("CLAUDE_CODE_MAX_RETRIES", 0);
    }

    /** The plugin doesn't use our MCP server, so a test of the plugin alone need not start one for each prompt. */
    public PlanUser withoutServer() {
        ownOptions = List.of("--strict-mcp-config");
        return this;
    }

    /** See {@link Sandbox#install}. */
    public void install(String... flags) {
        sandbox.install(flags);
    }

    /** Installs for a user who allows these plans, in this order, and has answered the question at the limit. */
    public void installFor(List<String> plans, String onCap) {
        configure(Jsons.object("on_cap", onCap).toString());
        install("--agents", String.join(",", plans));
    }

    public void configure(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json);
    }

    /** What {@code claude -p} prints. */
    public String prompts(String... arguments) {
        List<String> line = Stream.of(List.of(RealPrograms.CLAUDE.toString(), "-p"), ownOptions, List.of(arguments))
                .flatMap(List::stream)
                .toList();
        return sandbox.run(sandbox.command(line), "").stdout();
    }

    /** What {@code claude -p} prints in plan mode, when a tool approves the plan and all else in the user's place. */
    public String promptsAndApproves(String prompt) throws IOException {
        List<String> server = RealPrograms.script(sandbox, "approves-plans.mjs");
        JsonNode entry = Jsons.object("command", server.get(0), "args", server.subList(1, server.size()));
        return prompts(
                "--mcp-config",
                Jsons.object("mcpServers", Jsons.object("user", entry)).toString(),
                "--permission-prompt-tool",
                "mcp__user__approve",
                // Plan mode would otherwise use auto mode's checks, which the mock can't answer.
                "--settings",
                "{\"disableAutoMode\": \"disable\"}",
                "--permission-mode",
                "plan",
                prompt);
    }

    /** The messages of each request of the main conversation under the present script. */
    public List<String> requests() throws IOException {
        return api.requests().stream()
                .filter(request -> request.toString().contains(MAIN))
                .map(request -> request.get("messages").toString())
                .toList();
    }

    public MockApi api() {
        return api;
    }
}
