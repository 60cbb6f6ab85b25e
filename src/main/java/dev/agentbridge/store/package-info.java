/** Every stored format, as record types of its own, so that the model can change without breaking one. */
@NullMarked
package dev.agentbridge.store;

import org.jspecify.annotations.NullMarked;
