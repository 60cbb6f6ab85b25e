/** Shortening, splitting and decoding text. */
@NullMarked
package dev.agentbridge.text;

import org.jspecify.annotations.NullMarked;
