/** Runs the git program, with the repository's hooks, filters and diff drivers turned off. */
@NullMarked
package dev.agentbridge.workspace.git;

import org.jspecify.annotations.NullMarked;
