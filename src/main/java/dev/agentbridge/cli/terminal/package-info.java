/** What every command shares: its surroundings, its way of printing, and Ctrl-C. */
@NullMarked
package dev.agentbridge.cli.terminal;

import org.jspecify.annotations.NullMarked;
