/** What all commands share: access to the environment and the core, printing, and the handling of Ctrl-C. */
@NullMarked
package dev.agentbridge.cli.terminal;

import org.jspecify.annotations.NullMarked;
