/** Decides whether a request may run, makes its first brief, and withholds what an agent may not get. */
@NullMarked
package dev.agentbridge.core.admit;

import org.jspecify.annotations.NullMarked;
