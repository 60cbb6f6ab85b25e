package dev.agentbridge.core.run;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a job's agents work. That is kept apart from the job's origin, which decides its rules, sessions and log. */
sealed interface WorkArea extends AutoCloseable permits InPlaceArea, CopyArea {
    interface AgentStart {
        Ending run(Brief brief, Path directory, Observer observer);
    }

    Ending runAgent(Brief brief, Observer observer, AgentStart agent);

    /** What a check writes is part of the job. */
    Outcome runCheck(Brief brief, Outcome outcome, Cancellation cancellation);

    /** Brings a successful attempt's changes into the workspace, if they are not there yet. */
    Outcome deliver(Brief brief, Outcome outcome);

    /** For when another attempt follows. Null for a job that can't write. */
    @Nullable
    Changes changesSoFar();

    /** Differs between two snapshots when the job changed something in between. */
    String digest();

    /** Takes the last snapshot. A fault of ours must not cost the job that. */
    @Override
    void close();
}
