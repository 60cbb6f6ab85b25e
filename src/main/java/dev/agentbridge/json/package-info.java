/** Reading and editing JSON. */
@NullMarked
package dev.agentbridge.json;

import org.jspecify.annotations.NullMarked;
