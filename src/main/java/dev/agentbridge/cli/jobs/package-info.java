/** The commands that start jobs, watch them, and decide what becomes of their changes. */
@NullMarked
package dev.agentbridge.cli.jobs;

import org.jspecify.annotations.NullMarked;
