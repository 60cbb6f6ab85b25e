/** Reads a tree of files into a snapshot, and compares two snapshots. It knows nothing of jobs. */
@NullMarked
package dev.agentbridge.workspace.tree;

import org.jspecify.annotations.NullMarked;
