/** What a secret is, and hiding it in whole or streamed text. */
@NullMarked
package dev.agentbridge.secret;

import org.jspecify.annotations.NullMarked;
