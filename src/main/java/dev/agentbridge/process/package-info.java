/** Starts programs, limits their time and output, and leaves no process behind. */
@NullMarked
package dev.agentbridge.process;

import org.jspecify.annotations.NullMarked;
