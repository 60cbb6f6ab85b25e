/** The queue: tasks that wait on disk until a plan has room, and the one worker that runs them. */
@NullMarked
package dev.agentbridge.core.queue;

import org.jspecify.annotations.NullMarked;
