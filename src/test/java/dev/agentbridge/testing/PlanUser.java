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
        List<String> line = Stream.concat(Stream.of(RealPrograms.CLAUDE.toString(), "-p"), Stream.of(arguments))
                .toList();
        return sandbox.run(sandbox.command(line), "").stdout();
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
