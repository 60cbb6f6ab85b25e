/** Cursor's CLI as an agent and as a host, and its Agent Local build as a second agent. */
@NullMarked
package dev.agentbridge.agents.cursor;

import org.jspecify.annotations.NullMarked;
