/** OpenAI's Codex CLI, as an agent and as a host. */
@NullMarked
package dev.agentbridge.agents.codex;

import org.jspecify.annotations.NullMarked;
