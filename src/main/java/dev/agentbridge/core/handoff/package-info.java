/** Carries a user's own conversation to another agent, and tells its host afterwards what was done. */
@NullMarked
package dev.agentbridge.core.handoff;

import org.jspecify.annotations.NullMarked;
