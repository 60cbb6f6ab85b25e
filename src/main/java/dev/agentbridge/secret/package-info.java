/** Recognises secrets, and hides them in whole or streamed text. */
@NullMarked
package dev.agentbridge.secret;

import org.jspecify.annotations.NullMarked;
