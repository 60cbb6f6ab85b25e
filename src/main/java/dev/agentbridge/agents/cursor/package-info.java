/** Cursor's CLI, and its Agent Local build as a second launch profile. */
@NullMarked
package dev.agentbridge.agents.cursor;

import org.jspecify.annotations.NullMarked;
