/** The tools of claude-mcp-bridge. They build the same kind of request as the standard tools. */
@NullMarked
package dev.agentbridge.mcp.compat;

import org.jspecify.annotations.NullMarked;
