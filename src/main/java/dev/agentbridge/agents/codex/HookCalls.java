package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.HostEvent;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.HostTurn;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Reads the calls of the hooks that {@link CodexHooks} installs, and writes their answers. */
record HookCalls(VendorCli cli) implements HostHooks {
    static final String PROMPT = "UserPromptSubmit";
    static final String REQUEST = "PostModelRequest";

    /** Codex's message leaves out the seconds of the reset. */
    private static final Duration ROUNDING = Duration.ofMinutes(1);

    private static final Duration CAPS_PATIENCE = Duration.ofSeconds(3);

    @Override
    public Descriptor host() {
        return cli.descriptor();
    }

    @Override
    public void warmUp() {
        String id = new UUID(0, 0).toString();
        event(
                Map.of("event", PROMPT, "session", id, "turn", id, "transcript", "rollout-" + id + ".jsonl"),
                Map.of("threadId", id));
        RolloutEnd.warmUp();
    }

    @Override
    public List<CapUse> capsNow() {
        return new CodexAgent(cli).caps(CAPS_PATIENCE);
    }

    @Override
    public Optional<HostEvent> event(Map<String, Object> arguments, Map<String, Object> meta) {
        String conversation = text(arguments, "session");
        String turn = text(arguments, "turn");
        // Only a hook of the user's own conversation counts. In _meta, which a model can't write, Codex marks each
        // call that its model makes, and gives a subagent another thread id.
        if (meta.containsKey("callId")
                || meta.containsKey("x-codex-turn-metadata")
                || !conversation.equals(meta.get("threadId"))
                || turn.isEmpty()) {
            return Optional.empty();
        }
        return switch (text(arguments, "event")) {
            case PROMPT -> prompt(conversation, turn, arguments);
            case REQUEST -> request(conversation, turn, text(arguments, "error"));
            default -> Optional.empty();
        };
    }

    @Override
    public HostTurn turnOf(HostEvent.Prompt prompt) throws IOException {
        return RolloutEnd.read(prompt.file(), prompt.turn());
    }

    @Override
    public String letThrough(String shown, String context) {
        if (shown.isEmpty() && context.isEmpty()) {
            return "";
        }
        return withContext(shown.isEmpty() ? Json.object() : Json.object().put("systemMessage", shown), context);
    }

    @Override
    public String stop(String shown, String context) {
        return withContext(Json.object().put("continue", false).put("stopReason", shown), context);
    }

    @Override
    public void queueTurn(String conversation) throws IOException {
        VendorCli.Printed queued = cli.ask(
                CodexCredentials.of(cli).variables(), "queue", "--thread=" + conversation, "--message=" + CARRY_ON);
        if (!queued.succeeded()) {
            throw new IOException("`codex queue` failed: " + Excerpts.oneLine(queued.stderr(), 300));
        }
    }

    /** A conversation that Codex doesn't save has no file, and can't be handed off. */
    private static Optional<HostEvent> prompt(String conversation, String turn, Map<String, Object> arguments) {
        Path file = Path.of(text(arguments, "transcript"));
        String prompt = text(arguments, "prompt");
        return Rollouts.sessionOf(file).equals(conversation) && !conversation.isEmpty()
                ? Optional.of(new HostEvent.Prompt(
                        conversation,
                        turn,
                        Path.of(text(arguments, "cwd")),
                        file,
                        prompt,
                        prompt.isBlank() || prompt.contains("[Image #")))
                : Optional.empty();
    }

    private Optional<HostEvent> request(String conversation, String turn, String error) {
        return error.isEmpty()
                ? Optional.of(new HostEvent.Answered(conversation, turn))
                : CodexLimit.in(error, cli.environment())
                        .map(limit -> new HostEvent.Limit(
                                conversation,
                                turn,
                                limit.oneModel(),
                                limit.resetsAt() == null
                                        ? null
                                        : limit.resetsAt().plus(ROUNDING)));
    }

    private static String withContext(ObjectNode answer, String context) {
        if (!context.isEmpty()) {
            answer.putObject("hookSpecificOutput").put("hookEventName", PROMPT).put("additionalContext", context);
        }
        return answer.toString();
    }

    private static String text(Map<String, Object> arguments, String name) {
        return arguments.get(name) instanceof String text ? text : "";
    }
}
