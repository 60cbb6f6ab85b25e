/** The commands that install agent-bridge, check the installation and remove it. */
@NullMarked
package dev.agentbridge.cli.setup;

import org.jspecify.annotations.NullMarked;
