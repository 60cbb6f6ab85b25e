package dev.agentbridge.agents;

import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The vendors' agents in one environment. The constructor does no I/O. */
public final class Agents {
    private final Vendors vendors;
    private final Environment environment;
    private final RulesFiles rulesFiles;
    private final Map<String, Agent> byName = new LinkedHashMap<>();

    /** The agents that run on a login which was chosen for them. They are kept, because an agent remembers what it learns of its CLI. */
    private final Map<String, Agent> byLogin = new ConcurrentHashMap<>();

    public Agents(Vendors vendors, Environment environment, ProcessRunner processes) {
        this.vendors = vendors;
        this.environment = environment;
        this.rulesFiles = vendors.rulesFiles(environment);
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

    /** Reads which agents the user has, and which of them they let take work. */
    public UsersPlans usersPlans() {
        return UsersPlans.read(
                rulesFiles.user(),
                vendors,
                environment,
                agent -> named(agent.name()).installed());
    }

    public List<Descriptor> askable() {
        return vendors.askable();
    }

    public List<Descriptor> listed() {
        return vendors.listed(environment);
    }

    /** Returns the agent on the login that this process's environment selects. Work goes to {@link #of(Brief)} instead. */
    public Agent named(String name) {
        Agent agent = byName.get(name);
        if (agent == null) {
            throw new Refusal("There is no agent \"" + Excerpts.oneLine(name, 60) + "\". Use one of: "
                    + String.join(", ", names()) + ".");
        }
        return agent;
    }

    /** Returns the agent that runs on this account's login. */
    public Agent on(Account account) {
        Agent inherited = named(account.vendor());
        LoginFolder login = inherited.descriptor().loginFolder();
        if (login == null || (account.name() == null && account.isSameLogin(inherited.account()))) {
            return inherited;
        }
        return byLogin.computeIfAbsent(account.label() + " " + account.loginFolder(), key -> {
            VendorCli cli = inherited.cli().onLogin(accounts().homeOf(account, login), account.name());
            return vendors.all().stream()
                    .filter(vendor -> vendor.descriptor().name().equals(account.vendor()))
                    .map(vendor -> Objects.requireNonNull(vendor.agent()).apply(cli))
                    .findFirst()
                    .orElseThrow();
        });
    }

    /** Returns the agent that this brief is addressed to, on the brief's account. */
    public Agent of(Brief brief) {
        return of(brief.target(), brief.account(), brief.origin());
    }

    /** Returns the agent on this account or, if none is known, on the one that the target and the directory choose. */
    public Agent of(Target target, @Nullable Account account, Path directory) {
        return on(
                account != null
                        ? account
                        : accounts().forWork(named(target.agent()).account(), target.account(), directory));
    }

    public RulesFiles rulesFiles() {
        return rulesFiles;
    }

    /** Reads the accounts in the user's settings. If those can't be read, that is a {@link Refusal}. */
    public Accounts accounts() {
        return new Accounts(rulesFiles.user(), vendors, environment);
    }

    /**
     * Returns an agent for each account that a call from here could run on. For each vendor, the inherited one comes before
     * the listed ones.
     */
    public List<Agent> onEveryAccount() {
        Accounts accounts = accounts();
        List<Account> listed = accounts.listed();
        List<Agent> agents = new ArrayList<>();
        for (Agent agent : all()) {
            Account inherited = accounts.withName(agent.account());
            agents.add(on(inherited));
            listed.stream()
                    .filter(account -> account.vendor().equals(agent.name()) && !account.isSameLogin(inherited))
                    .forEach(account -> agents.add(on(account)));
        }
        return agents;
    }

    public Collection<Agent> all() {
        return byName.values();
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** Refuses a brief that its agent can't take. */
    public void check(Brief brief) {
        Agent agent = of(brief);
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
