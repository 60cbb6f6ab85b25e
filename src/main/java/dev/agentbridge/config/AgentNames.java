package dev.agentbridge.config;

import java.util.List;

/**
 * The names that a rules file may use for agents.
 *
 * @param takingServers the agents that can be given the user's MCP servers. Each has a setting for that
 * @param withAccounts the agents with which a user can have several logins
 */
public record AgentNames(List<String> all, List<String> takingServers, List<String> withAccounts) {}
