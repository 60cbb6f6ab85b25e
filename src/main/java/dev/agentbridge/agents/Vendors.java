package dev.agentbridge.agents;

import dev.agentbridge.agents.host.ClientLimits;
import dev.agentbridge.config.AgentNames;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.model.AgentOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The vendors that this build knows, in the order in which they are shown. */
public record Vendors(List<Vendor> all) {
    public List<Descriptor> agents() {
        return all.stream()
                .filter(vendor -> vendor.agent() != null)
                .map(Vendor::descriptor)
                .toList();
    }

    /**
     * The agents that have a tool of their own. These are the ones that {@code ask}, the status and the doctor cover.
     */
    public List<Descriptor> askable() {
        return agents().stream().filter(agent -> agent.tool() != null).toList();
    }

    /** The askable agents that are listed on every machine. */
    public List<Descriptor> alwaysListed() {
        return askable().stream()
                .filter(agent -> !agent.has(Descriptor.Trait.OPTIONAL))
                .toList();
    }

    /** The askable agents that tools and lists show on this machine. */
    public List<Descriptor> listed(Environment environment) {
        return askable().stream()
                .filter(agent -> !agent.has(Descriptor.Trait.OPTIONAL)
                        || agent.executable().find(environment).isPresent())
                .toList();
    }

    public List<Descriptor> with(Descriptor.Trait trait) {
        return agents().stream().filter(agent -> agent.has(trait)).toList();
    }

    /** The names of the agents that take an option. */
    public List<String> taking(AgentOptions.Choice option) {
        return names(agents().stream()
                .filter(agent -> agent.options().contains(option))
                .toList());
    }

    /** Returns the restrictions of the MCP client of this name, or empty if we know nothing about that client. */
    public Optional<ClientLimits> limitsOf(String client) {
        return all.stream()
                .filter(vendor -> vendor.descriptor().ownsClient(client))
                .findFirst()
                .map(Vendor::host)
                .flatMap(host -> host.clientLimits(client));
    }

    /** The name of the vendor whose MCP client has this name, or null for any other client. */
    public @Nullable String hostOf(String client) {
        return agents().stream()
                .filter(agent -> agent.ownsClient(client))
                .map(Descriptor::name)
                .findFirst()
                .orElse(null);
    }

    /** The names of the vendors whose programs started this process, as its variables show. */
    public List<String> hostsOf(Environment environment) {
        return names(agents().stream()
                .filter(agent -> agent.hostVariables().stream()
                        .anyMatch(name -> environment.get(name).isPresent()))
                .toList());
    }

    /** The variables without which some vendor's CLI would not be found, or would not find its login or its API. */
    public List<String> neededVariables() {
        List<String> names = new ArrayList<>(CommonVariables.NETWORK);
        for (Descriptor agent : askable()) {
            names.add(agent.executable().variable());
            if (agent.loginFolder() != null) {
                names.add(agent.loginFolder().variable());
            }
            names.addAll(agent.neededVariables());
        }
        return names;
    }

    public RulesFiles rulesFiles(Environment environment) {
        List<Descriptor> withAccounts =
                agents().stream().filter(agent -> agent.loginFolder() != null).toList();
        return new RulesFiles(
                environment,
                new AgentNames(
                        names(agents()), names(with(Descriptor.Trait.TAKES_USERS_SERVERS)), names(withAccounts)));
    }

    public static List<String> names(List<Descriptor> agents) {
        return agents.stream().map(Descriptor::name).toList();
    }

    public static Optional<Descriptor> named(List<Descriptor> agents, String name) {
        return agents.stream().filter(agent -> agent.name().equals(name)).findFirst();
    }
}
