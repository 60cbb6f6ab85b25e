/** JSON-RPC with one message per line, which the MCP and ACP doors both speak. */
@NullMarked
package dev.agentbridge.rpc;

import org.jspecify.annotations.NullMarked;
