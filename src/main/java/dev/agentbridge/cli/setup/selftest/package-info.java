/** Tries this jar as an MCP server with a stand-in agent that needs nothing but Java, and tries the user's real CLIs. */
@NullMarked
package dev.agentbridge.cli.setup.selftest;

import org.jspecify.annotations.NullMarked;
