/**
 * Serves MCP on stdio through the MCP SDK, both to clients that open with {@code initialize} and to later ones that
 * don't. This is the only package that uses Reactor.
 */
@NullMarked
package dev.agentbridge.mcp.protocol;

import org.jspecify.annotations.NullMarked;
