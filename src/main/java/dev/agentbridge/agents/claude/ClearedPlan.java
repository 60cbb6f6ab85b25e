package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.json.JsonView;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The row with which Claude Code begins a new conversation when the user approves a plan and clears the context. The
 * user didn't type it, but it is all that the new conversation has of their request.
 */
record ClearedPlan(JsonView row) {
    private static final Pattern EARLIER_FILE = Pattern.compile("read the full transcript at: ([^\\n]+\\.jsonl)");

    static Optional<ClearedPlan> in(JsonView row) {
        return row.get("type").is("user") && row.get("planContent").isText()
                ? Optional.of(new ClearedPlan(row))
                : Optional.empty();
    }

    String plan() {
        return ConversationCollector.textOf(row.get("planContent"));
    }

    /** Returns what the user asked for by approving, with any words that they added. */
    String request() {
        return "Implement the plan.\n\n" + ConversationCollector.textOf(row.get("planFeedback"));
    }

    /** Returns the path of the conversation in which the plan was made. It follows the plan, which may quote another. */
    Optional<String> earlierFile() {
        return EARLIER_FILE
                .matcher(ConversationCollector.textOf(row.get("message").get("content"))
                        .replace(plan(), ""))
                .results()
                .findFirst()
                .map(found -> found.group(1));
    }
}
