/** Takes an admitted job to its outcome. */
@NullMarked
package dev.agentbridge.core.run;

import org.jspecify.annotations.NullMarked;
