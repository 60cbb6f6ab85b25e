/** Takes a job's changes back or makes them again, and keeps what others have edited since. */
@NullMarked
package dev.agentbridge.workspace.undo;

import org.jspecify.annotations.NullMarked;
