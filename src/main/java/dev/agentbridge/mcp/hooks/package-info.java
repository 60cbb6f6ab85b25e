/** Carries a conversation on at its host's usage limit, for a host whose hooks call the MCP server. */
@NullMarked
package dev.agentbridge.mcp.hooks;

import org.jspecify.annotations.NullMarked;
