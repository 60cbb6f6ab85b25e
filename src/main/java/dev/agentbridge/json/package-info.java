/** Reads and edits JSON. */
@NullMarked
package dev.agentbridge.json;

import org.jspecify.annotations.NullMarked;
