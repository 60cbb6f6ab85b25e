package dev.agentbridge.process;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Refusal;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stops an agent that agent-bridge started from delegating to another agent, which is called a second hop. */
public final class DepthGuard {
    static final String VARIABLE = "AGENT_BRIDGE_DEPTH";

    private static final String ADVICE = " An agent that was given a task can't pass it on, so do this task yourself.";

    private final Environment environment;
    private volatile @Nullable Boolean insideJob;

    public DepthGuard(Environment environment) {
        this.environment = environment;
    }

    /** Throws a {@link Refusal} if this server runs under an agent that agent-bridge started. */
    public void check() {
        String depth = environment.get(VARIABLE).orElse("0");
        if (!depth.matches("[0-9]+")) {
            throw new Refusal("The depth guard can't read " + VARIABLE + ", which is \"" + depth
                    + "\". Unset it, or set it to 0 outside a delegated agent.");
        }
        if (!depth.matches("0+")) {
            throw new Refusal("The depth guard refused a second hop: " + VARIABLE + " is " + depth + "." + ADVICE);
        }
        if (insideJob()) {
            throw new Refusal(
                    "The depth guard refused a second hop: this server runs under an agent that agent-bridge started."
                            + ADVICE);
        }
    }

    /** The answer is cached, because a process never gains an ancestor. */
    private boolean insideJob() {
        Boolean known = insideJob;
        if (known == null) {
            known = hasMarkedAncestor();
            insideJob = known;
        }
        return known;
    }

    private static boolean hasMarkedAncestor() {
        ProcessTable table = ProcessTable.detect();
        Set<Long> seen = new HashSet<>();
        Optional<ProcessHandle> next = Optional.of(ProcessHandle.current());
        while (next.isPresent() && seen.add(next.get().pid())) {
            long pid = next.get().pid();
            if (LimitMark.of(pid).isPresent() || FileMark.isSet(pid, table.startOf(pid))) {
                return true;
            }
            next = next.get().parent();
        }
        return false;
    }
}
