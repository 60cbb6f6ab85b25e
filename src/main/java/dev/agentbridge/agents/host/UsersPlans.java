package dev.agentbridge.agents.host;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;

/**
 * Which agents the user has, and which of them they let take work. Those are the agents on their list, or the usual
 * ones if they have no list, unless an {@link Agreement} says otherwise.
 */
public final class UsersPlans {
    private final List<Descriptor> askable;
    private final List<Descriptor> installed;
    private final List<Target> list;
    private final List<String> agreed;

    private UsersPlans(List<Descriptor> askable, List<Descriptor> installed, List<Target> list, List<String> agreed) {
        this.askable = askable;
        this.installed = installed;
        this.list = list;
        this.agreed = agreed;
    }

    /** {@code rules} are the user's own settings. */
    public static UsersPlans read(
            Rules rules, Vendors vendors, Environment environment, Predicate<Descriptor> isInstalled) {
        List<Target> list = rules.fallback();
        List<Descriptor> askable = vendors.askable();
        List<Descriptor> installed = new ArrayList<>();
        for (Descriptor agent : askable) {
            if (rules.allows(agent.name()) && isInstalled.test(agent)) {
                installed.add(agent);
            }
        }
        List<String> agreed =
                new Agreement(new Layout(environment)).agentsFor(list).orElse(null);
        if (agreed == null) {
            agreed = list.isEmpty()
                    ? Vendors.names(vendors.with(Descriptor.Trait.CHOSEN_BY_DEFAULT))
                    : list.stream().map(Target::agent).toList();
        }
        return new UsersPlans(askable, installed, list, agreed);
    }

    /** Stands in while the user's settings can't be read, when every call is refused. */
    public static UsersPlans none(Vendors vendors) {
        return new UsersPlans(vendors.askable(), List.of(), List.of(), List.of());
    }

    /** Returns {@code fallback} from the user's settings, which is empty if they have no list. */
    public List<Target> list() {
        return list;
    }

    /** Sorts the agents for the host or MCP client of this name. The agent of its own vendor is in no group. */
    public Delegates forHost(String host) {
        List<Descriptor> willing = new ArrayList<>();
        List<Descriptor> others = new ArrayList<>();
        List<Descriptor> absent = new ArrayList<>();
        for (String name : new LinkedHashSet<>(agreed)) {
            for (Descriptor agent : installed) {
                if (agent.name().equals(name) && !agent.ownsClient(host)) {
                    willing.add(agent);
                }
            }
        }
        List<String> present = Vendors.names(installed);
        for (Descriptor agent : askable) {
            if (agent.ownsClient(host)) {
                continue;
            }
            if (!present.contains(agent.name())) {
                absent.add(agent);
            } else if (!agreed.contains(agent.name())) {
                others.add(agent);
            }
        }
        boolean decided = !list.isEmpty() || agreed.isEmpty();
        return decided
                ? new Delegates(willing, List.of(), others, absent)
                : new Delegates(willing, others, List.of(), absent);
    }

    /** Sorts all the agents, for a reader that is none of their programs. */
    public Delegates all() {
        return forHost("");
    }
}
