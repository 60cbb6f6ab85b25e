/** What every vendor's decoder shares: the answer, the tool calls and the events of one run. */
@NullMarked
package dev.agentbridge.agents.stream;

import org.jspecify.annotations.NullMarked;
