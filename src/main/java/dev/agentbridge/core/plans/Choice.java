package dev.agentbridge.core.plans;

import dev.agentbridge.model.Refusal;
import java.util.List;
import java.util.Optional;

/**
 * The outcome of going down a list of agents until one can take the work. The agents after that one are not looked at,
 * since a look can take seconds.
 *
 * @param passedOver those before it, in order, or all of them if nobody can take the work
 */
public record Choice(List<Candidate.PassedOver> passedOver, Optional<Candidate.Able> chosen) {
    /** For a choice that found nobody: what stopped the last agent on the list, or that the list was empty. */
    public Obstacle lastObstacle() {
        return passedOver.isEmpty()
                ? new Obstacle.Refused(new Refusal("There is no other agent. Add one to fallback in config.json."))
                : passedOver.get(passedOver.size() - 1).obstacle();
    }
}
