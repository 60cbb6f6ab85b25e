/** The commands that report on the user's plans: their state, their past use and their models. */
@NullMarked
package dev.agentbridge.cli.usage;

import org.jspecify.annotations.NullMarked;
