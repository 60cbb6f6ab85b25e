package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.stream.ResetTime;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.PaidUsage;

/**
 * Stops a Claude run that is billed as extra usage before it makes another paid request. Claude Code reports the
 * billing after the model's message, and only when the billing changes. If that message was the answer, no request
 * follows, so the run is left to finish.
 */
final class ExtraUsage {
    /** The tool through which Claude hands in an answer that has a schema. No request follows a call that succeeds. */
    private static final String ANSWER_TOOL = "StructuredOutput";

    private final AgentRun run;
    private boolean inUse;
    private boolean requestFollows;

    ExtraUsage(AgentRun run) {
        this.run = run;
    }

    /** Reads one line of the CLI's output. */
    void event(JsonView event) {
        switch (event.get("type").word()) {
            case "rate_limit_event" -> limits(event.get("rate_limit_info"));
            case "assistant" -> assistant(event);
            case "user" -> user(event);
            default -> {}
        }
        if (inUse && requestFollows) {
            run.stopUnlessAllowedToPay();
        }
    }

    /** {@code isUsingOverage} means that a cap is used up. {@code overageInUse} can be true while the caps have room. */
    private void limits(JsonView info) {
        boolean pastCap = info.get("isUsingOverage").isTrue();
        inUse = pastCap || info.get("overageInUse").isTrue();
        if (inUse) {
            JsonView cap = info.get("rateLimitType");
            boolean wholePlan = pastCap && (!cap.exists() || cap.is("five_hour") || cap.is("seven_day"));
            run.billed(new PaidUsage(wholePlan, ResetTime.at(info.get("resetsAt")), false));
        }
    }

    /**
     * Notes whether another request follows this message. Its blocks come one at a time, with the tool calls last. A
     * subagent's message is always followed by another request.
     */
    private void assistant(JsonView event) {
        requestFollows = event.get("parent_tool_use_id").exists();
        event.get("message").get("content").forEachElement(block -> {
            requestFollows |=
                    block.get("type").is("tool_use") && !block.get("name").is(ANSWER_TOOL);
        });
    }

    /** The CLI asks the model again after an answer that broke the schema, and after one that was cut off. */
    private void user(JsonView event) {
        requestFollows |= event.get("isSynthetic").isTrue();
        event.get("message").get("content").forEachElement(block -> {
            requestFollows |= block.get("is_error").isTrue();
        });
    }
}
