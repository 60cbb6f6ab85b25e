package dev.agentbridge.core.run;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a job's agents work: in the workspace itself or in a private copy. All of the job's attempts share one. */
sealed interface WorkArea extends AutoCloseable permits InPlaceArea, CopyArea {
    /** Starts the agent, once the area has said where and with which paths. */
    interface AgentStart {
        Ending run(Brief brief, Path directory, Observer observer);
    }

    Ending runAgent(Brief brief, Observer observer, AgentStart agent);

    /** Checks an attempt that has succeeded. Whatever the check writes is part of the job's changes. */
    Outcome runCheck(Check check, Outcome attempt, Cancellation cancellation);

    /**
     * Brings a successful attempt's changes into the workspace, if they are not there yet.
     *
     * @param check the job's check, if it has one, which may have to run again
     */
    Outcome deliver(Outcome attempt, @Nullable Check check);

    /** True if the last delivery met something that no agent can put right, such as an unfinished rebase. */
    default boolean waitsForTheUser() {
        return false;
    }

    /** Returns the changes up to now, for the brief of another attempt. They are null for a job that can't write. */
    @Nullable
    Changes changesSoFar();

    /**
     * Returns a digest of the files as they are now. If it differs from an earlier one, the job has changed something
     * since.
     */
    String digest();

    /** Takes the last snapshot. It runs even after a fault in our own code, so that the job still has its undo. */
    @Override
    void close();
}
