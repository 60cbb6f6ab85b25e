/** Decides whether a brief may run, and completes it. */
@NullMarked
package dev.agentbridge.core.admit;

import org.jspecify.annotations.NullMarked;
