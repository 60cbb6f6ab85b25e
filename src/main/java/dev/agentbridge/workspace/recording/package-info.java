/** Takes the snapshots before and after a write, and decides which of the changes are the job's. */
@NullMarked
package dev.agentbridge.workspace.recording;

import org.jspecify.annotations.NullMarked;
