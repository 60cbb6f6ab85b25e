package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;

/**
 * Records the changes of a write whose first snapshot has been taken. No method throws. Each footprint that is passed
 * in must cover the whole job so far.
 */
public interface Recording {
    /** Reports that one of the agent's commands has ended. Returns at once. */
    void commandEnded();

    /** Tells the reads that run beside this write what its steps have touched so far, so that they aren't blamed for it. */
    void announce(Footprint soFar);

    /**
     * Returns the changes up to now, and stores them as the job's diff. They can't be undone yet, because the job's
     * agents are still working.
     */
    Changes soFar(Footprint footprint);

    /** Like {@link #soFar}, but also stores what an undo needs, in case the server dies during the check. */
    Changes beforeCheck(Footprint footprint);

    /**
     * Returns a hash of the job's changes at the latest snapshot. Two hashes are equal only if the changes are known to
     * be the same.
     */
    String digest();

    /** Takes the last snapshot. Call it only once. */
    Changes finish(Footprint footprint);
}
