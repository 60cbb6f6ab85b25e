/** The door for the Agent Client Protocol (ACP). It serves an editor's chat, and runs each turn as a job. */
@NullMarked
package dev.agentbridge.acp;

import org.jspecify.annotations.NullMarked;
