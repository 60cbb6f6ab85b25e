/** Tries this jar as a real MCP server, with a stand-in agent that needs nothing but Java. */
@NullMarked
package dev.agentbridge.cli.setup.selftest;

import org.jspecify.annotations.NullMarked;
