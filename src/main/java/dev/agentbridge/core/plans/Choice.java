package dev.agentbridge.core.plans;

import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.LocalTimes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The outcome of going down a list of agents until one can take the work. The agents after that one are not looked at,
 * since a look can take seconds.
 *
 * @param passedOver those before it, in order, or all of them if nobody can take the work
 */
public record Choice(List<Candidate.PassedOver> passedOver, Optional<Candidate.Able> chosen) {
    static Choice first(List<Target> targets, Function<Target, Candidate> judge) {
        List<Candidate.PassedOver> passedOver = new ArrayList<>();
        for (Target target : targets) {
            Candidate candidate = judge.apply(target);
            if (candidate instanceof Candidate.Able able) {
                return new Choice(passedOver, Optional.of(able));
            }
            passedOver.add((Candidate.PassedOver) candidate);
        }
        return new Choice(passedOver, Optional.empty());
    }

    /** For a choice that found nobody: what stops each agent, with {@code advice} after it. */
    public Refusal refusal(String advice) {
        boolean lacksRoom =
                passedOver.stream().anyMatch(entry -> entry.obstacle().isLackOfRoom());
        return new Refusal(
                lacksRoom ? Refusal.Reason.NO_ROOM : Refusal.Reason.INVALID,
                ("No agent can take this now. " + ObstacleText.ofEach(passedOver, LocalTimes::withDay) + " " + advice)
                        .strip());
    }

    /** For a choice that found an agent: the receipt's line on why {@code auto} chose that one. */
    String reasonForAuto() {
        Candidate.Able agent = chosen.orElseThrow();
        String opening = "auto chose " + agent.admitted().brief().target().plan();
        if (passedOver.isEmpty()) {
            boolean isListed = agent.admitted().rules().user().fallback().stream()
                    .anyMatch(entry -> entry.agent().equals(agent.target().agent()));
            return opening + (isListed ? ", the first on your list." : ", the only agent that it could mean.");
        }
        // An agent that was passed over is chosen after all if every plan is running out. Names are compared because
        // the first use of a record's equals would cost every command 15 ms.
        String name = agent.target().toString();
        boolean isRunningOut =
                passedOver.stream().anyMatch(entry -> entry.target().toString().equals(name));
        return opening
                + (isRunningOut ? ", since no plan will last longer. " : ", the first on your list with room. ")
                + ObstacleText.ofEach(passedOver, LocalTimes::withDay);
    }
}
