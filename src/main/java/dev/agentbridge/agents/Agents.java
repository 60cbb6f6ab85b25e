package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.text.Excerpts;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The vendors' agents in one environment. The constructor does no I/O. */
public final class Agents {
    private final Vendors vendors;
    private final Environment environment;
    private final Map<String, Agent> byName = new LinkedHashMap<>();

    public Agents(Vendors vendors, Environment environment, ProcessRunner processes) {
        this.vendors = vendors;
        this.environment = environment;
        for (Vendor vendor : vendors.all()) {
            VendorCli cli = new VendorCli(vendor.descriptor(), environment, processes, new ChildEnvironment(vendors));
            if (vendor.agent() != null) {
                byName.put(vendor.descriptor().name(), vendor.agent().apply(cli));
            }
        }
    }

    /** Returns the vendors whose programs this process runs inside, judging by the environment variables. */
    public List<String> hostsAround() {
        return vendors.hostsOf(environment);
    }

    /** The agents that are asked when the user names none. */
    public List<String> chosenByDefault() {
        return Vendors.names(vendors.with(Descriptor.Trait.CHOSEN_BY_DEFAULT));
    }

    public List<Descriptor> askable() {
        return vendors.askable();
    }

    public List<Descriptor> listed() {
        return vendors.listed(environment);
    }

    public Agent named(String name) {
        Agent agent = byName.get(name);
        if (agent == null) {
            throw new Refusal("There is no agent \"" + Excerpts.oneLine(name, 60) + "\". Use one of: "
                    + String.join(", ", names()) + ".");
        }
        return agent;
    }

    public Collection<Agent> all() {
        return byName.values();
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** Refuses a brief that its agent can't take. */
    public void check(Brief brief) {
        Agent agent = named(brief.agent());
        for (AgentOptions.Choice option : brief.options().chosen()) {
            if (!agent.descriptor().options().contains(option)) {
                List<String> others = vendors.taking(option);
                throw new Refusal(agent.name() + " can't take " + option.label() + ". Leave it out"
                        + (others.isEmpty() ? "" : ", or ask " + Excerpts.listed(others, "or")) + ".");
            }
        }
        // A CLI may ignore an effort that it doesn't know, or send it on unchecked.
        String effort = brief.options().effort();
        if (effort != null && !AgentOptions.EFFORTS.contains(effort)) {
            throw new Refusal(
                    "effort is \"" + effort + "\". Use one of " + String.join(", ", AgentOptions.EFFORTS) + ".");
        }
        if (brief.options().schema() != null) {
            AnswerSchema.parse(brief.options().schema());
        }
        agent.check(brief);
    }

    /** Checks the health of all the listed agents in parallel. */
    public List<AgentHealth> health() {
        List<CompletableFuture<AgentHealth>> probes = listed().stream()
                .map(agent -> CompletableFuture.supplyAsync(
                        named(agent.name())::health,
                        probe -> Daemons.thread("health", probe).start()))
                .toList();
        return probes.stream().map(CompletableFuture::join).toList();
    }
}
