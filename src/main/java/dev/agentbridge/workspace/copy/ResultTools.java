package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.tree.SnapshotLimits;

/**
 * What the classes that work on a result need from their surroundings.
 *
 * @param beforeEachStep lets a test stop a landing between any two of its steps, as a kill would
 */
record ResultTools(Environment environment, Git git, SnapshotLimits limits, Runnable beforeEachStep) {
    /** The tools for writing in a folder of our own, where a kill does no harm. */
    ResultTools inPrivate() {
        return new ResultTools(environment, git, limits, () -> {});
    }
}
