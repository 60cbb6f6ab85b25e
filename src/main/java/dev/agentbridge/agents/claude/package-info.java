/** Claude Code as a backend. */
@NullMarked
package dev.agentbridge.agents.claude;

import org.jspecify.annotations.NullMarked;
