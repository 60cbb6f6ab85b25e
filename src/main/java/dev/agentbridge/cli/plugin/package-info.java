/** The hidden command that the host's plugin calls. It translates between the plugin's JSON and the core. */
@NullMarked
package dev.agentbridge.cli.plugin;

import org.jspecify.annotations.NullMarked;
