package dev.agentbridge.core.run;

import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Choice;
import dev.agentbridge.core.plans.ObstacleText;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One job's way down the user's fallback list. Each entry is tried once, and the receipt says why any was passed over. */
final class Fallbacks {
    private final Admitted job;
    private final boolean personApproves;
    private final AgentChooser chooser;
    private final Quotas quotas;
    private final List<String> notes = new ArrayList<>();
    private List<Target> untried;

    Fallbacks(Admitted job, boolean personApproves, AgentChooser chooser, Quotas quotas) {
        this.job = job;
        this.personApproves = personApproves;
        this.chooser = chooser;
        this.quotas = quotas;
        this.untried = chooser.fallbacksOf(job);
    }

    /**
     * Returns a usage-limit ending if this agent is known to be at its limit and no fallback could take over. It uses
     * up no entry, because a job that waits in line may find other limits by the time it starts.
     */
    Optional<Ending> limitWithNobodyLeft(Brief brief) {
        return quotas.known(brief).filter(limit -> {
            Choice choice = chooser.successorOf(job, untried, personApproves);
            if (choice.chosen().isEmpty()) {
                note(choice);
            }
            return choice.chosen().isEmpty();
        });
    }

    /** Returns the job's first brief, addressed to the next entry that can take it. */
    Optional<Brief> next() {
        Choice choice = chooser.successorOf(job, untried, personApproves);
        note(choice);
        untried = untried.stream().skip(choice.passedOver().size() + 1L).toList();
        choice.chosen()
                .flatMap(successor -> job.request().alternativeFor(successor.target()))
                .ifPresent(task -> notes.addAll(task.notes()));
        return choice.chosen().map(successor -> successor.admitted().brief());
    }

    /**
     * True if the job moves on to a fallback when its first agent turns out to be logged out. It does when {@code auto}
     * chose that agent, or when the job carries on a conversation on no named account. Any other caller is told how to
     * log in.
     */
    boolean passOverLoggedOut() {
        return job.request().autoReason() != null
                || (!job.request().alternatives().isEmpty()
                        && job.brief().target().account() == null);
    }

    List<String> notes() {
        return notes;
    }

    private void note(Choice choice) {
        choice.passedOver()
                .forEach(entry -> notes.add("The fallback " + entry.target() + " was passed over: "
                        + ObstacleText.inShort(entry.obstacle())));
    }
}
