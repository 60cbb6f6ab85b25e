package dev.agentbridge.core.admit;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that the policy has passed.
 *
 * @param request the request with all that it left open filled in, such as its directory, its model and its isolation
 * @param brief what the first attempt is given
 * @param follows the id of the isolated job that this one continues, and whose held result it starts with
 * @param lastingTask the task as it is stored, for an agent that may continue the job later
 * @param rules as they stood on arrival, so that an agent can't loosen them for its successor
 * @param fallback who may take over at a usage limit, in order
 */
public record Admitted(
        JobRequest request,
        Brief brief,
        @Nullable String follows,
        String lastingTask,
        DataRules rules,
        List<Target> fallback) {

    public Admitted withAutoReason(String reason) {
        return new Admitted(request.withAutoReason(reason), brief, follows, lastingTask, rules, fallback);
    }

    public Admitted withBrief(Brief other) {
        return new Admitted(request, other, follows, lastingTask, rules, fallback);
    }

    Admitted withRules(DataRules more) {
        return new Admitted(request, brief, follows, lastingTask, more, fallback);
    }
}
