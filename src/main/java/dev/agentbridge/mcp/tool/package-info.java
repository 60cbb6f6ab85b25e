/** The parts of a tool that are the same in every MCP version: parameters, checked arguments, a wait and a reply. */
@NullMarked
package dev.agentbridge.mcp.tool;

import org.jspecify.annotations.NullMarked;
