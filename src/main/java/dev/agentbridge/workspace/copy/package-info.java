/** Private copies of a workspace, and the result that a job leaves in one, until it lands or is discarded. */
@NullMarked
package dev.agentbridge.workspace.copy;

import org.jspecify.annotations.NullMarked;
