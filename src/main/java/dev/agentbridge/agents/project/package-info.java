/** What a project keeps for coding agents: instruction files, skills and commands. Each vendor says where its own are. */
@NullMarked
package dev.agentbridge.agents.project;

import org.jspecify.annotations.NullMarked;
