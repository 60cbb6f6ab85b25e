/** A job as a thing that is watched, stored, found again and shown. */
@NullMarked
package dev.agentbridge.core.job;

import org.jspecify.annotations.NullMarked;
