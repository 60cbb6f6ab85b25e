package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Hold;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.WorkspaceReport;
import org.jspecify.annotations.Nullable;

/**
 * What a landing would do just now. A check can run on that, and {@link IsolatedResult#land} then writes exactly that or
 * nothing.
 *
 * @param obstacle why nothing can land; null if the landing can go ahead
 * @param collidingLines the lines behind a conflict, as a patch that adds markers around them
 * @param hasMarkers true if files would get conflict markers, so that no check can pass on them
 * @param passedAlready true if the job's own check passed on the very files that the workspace would then hold
 * @param digest identifies what would be written
 * @param commit the commit that the new branch would name, if a branch was asked for
 */
public record Prospect(
        ApplyRequest request,
        @Nullable WorkspaceReport obstacle,
        Gathered.@Nullable Diff collidingLines,
        boolean hasMarkers,
        boolean passedAlready,
        String digest,
        @Nullable String commit) {
    static Prospect stoppedBy(WorkspaceReport obstacle, Gathered.@Nullable Diff lines, ApplyRequest request) {
        return new Prospect(request, obstacle, lines, false, false, "", null);
    }

    /** Returns what a receipt gives as the reason why the result is held. */
    Hold.Reason reasonToHold() {
        if (obstacle == null) {
            return hasMarkers ? Hold.Reason.COLLIDING_LINES : Hold.Reason.NONE;
        } else if (obstacle.effect() instanceof WorkspaceReport.OpenOperation || obstacle.waitsForTheUser()) {
            return Hold.Reason.BUSY_WORKSPACE;
        } else if (obstacle.effect() instanceof WorkspaceReport.OtherBranch) {
            return Hold.Reason.OTHER_BRANCH;
        } else if (obstacle.hasReason(PathReason.Kind.UNRESOLVED_MARKERS)) {
            return Hold.Reason.COLLIDING_LINES;
        } else if (collidingLines == null) {
            // A person may apply what the agent's reset has put in doubt.
            return Hold.Reason.NONE;
        }
        return collidingLines.isEmpty() ? Hold.Reason.COLLIDING_FILES : Hold.Reason.COLLIDING_LINES;
    }
}
