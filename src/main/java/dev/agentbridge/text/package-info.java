/** Shortens, splits and decodes text. */
@NullMarked
package dev.agentbridge.text;

import org.jspecify.annotations.NullMarked;
