/** What every host shares: our entry in its list of MCP servers, routing texts, and reports on the set-up. */
@NullMarked
package dev.agentbridge.agents.host;

import org.jspecify.annotations.NullMarked;
