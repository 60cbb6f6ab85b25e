/**
 * What all hosts share: our entry in a list of MCP servers, the instructions to delegate, reports on the set-up, and
 * the reading of conversations.
 */
@NullMarked
package dev.agentbridge.agents.host;

import org.jspecify.annotations.NullMarked;
