package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.Gathered;
import java.util.List;

/**
 * The part of an earlier result that could not be merged into a fresh copy, and that the agent is asked to make again.
 *
 * @param patch as much of that part as fits in a brief, without the paths that the agent's git reset had changed
 * @param afterReset true if the agent had reset git past the user's uncommitted work in some of the paths
 */
public record Unmerged(List<String> paths, Gathered.Diff patch, boolean isCut, boolean afterReset) {
    static final int MOST_BYTES = 200 * 1024;
}
