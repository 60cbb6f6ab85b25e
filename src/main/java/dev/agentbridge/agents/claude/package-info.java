/** Claude Code as an agent that we start, and as a host that starts us. */
@NullMarked
package dev.agentbridge.agents.claude;

import org.jspecify.annotations.NullMarked;
