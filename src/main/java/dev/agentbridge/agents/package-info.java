/** Runs one vendor's CLI for one brief, and turns what it prints into events and an ending. */
@NullMarked
package dev.agentbridge.agents;

import org.jspecify.annotations.NullMarked;
