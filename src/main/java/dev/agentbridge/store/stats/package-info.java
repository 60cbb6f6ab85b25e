/** Reads the log back and adds it up. */
@NullMarked
package dev.agentbridge.store.stats;

import org.jspecify.annotations.NullMarked;
