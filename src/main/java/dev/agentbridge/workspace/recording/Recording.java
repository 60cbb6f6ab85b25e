package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;

/** A run whose first snapshot has been taken. No method throws. Each footprint is that of the whole job so far. */
public interface Recording {
    /** Says that a command of the agent's has ended. Returns at once. */
    void commandEnded();

    /** The changes up to now, which the job's diff then shows. The agents' work goes on, so there is no undo yet. */
    Changes soFar(Footprint footprint);

    /** The same, and the undo that remains if the server dies during the check. */
    Changes beforeCheck(Footprint footprint);

    /** Of the job's changes at the latest snapshot. Equal only when they are known to be the same. */
    String digest();

    /** Takes the last snapshot, once. */
    Changes finish(Footprint footprint);
}
