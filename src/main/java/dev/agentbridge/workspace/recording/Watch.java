package dev.agentbridge.workspace.recording;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import java.util.Optional;

/**
 * Watches a read-only job whose agent could write all the same. It has a first snapshot as a write has, but no write
 * lock. No method throws.
 */
public interface Watch {
    /** Reports that one of the agent's commands has ended. Returns at once. */
    void commandEnded();

    /**
     * Returns what the job changed. If that is nothing, it returns empty and the snapshot is removed. Call it only once.
     *
     * @param footprint unknown if no step could have written, in which case no change is the job's
     */
    Optional<Changes> finish(Footprint footprint);
}
