package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which agents may be considered for work that the user gave to nobody by name. Having a CLI installed is not consent
 * to send it code. So an agent counts only if it is on the user's list, is the only other one when the user asks for
 * another, or is the documented default for a user who has no list.
 */
public final class Roster {
    private final Agents agents;
    private final RulesFiles rulesFiles;

    public Roster(Agents agents, RulesFiles rulesFiles) {
        this.agents = agents;
        this.rulesFiles = rulesFiles;
    }

    /** Returns the user's list, without the entries of this vendor. */
    public List<Target> listedBesides(@Nullable String host) {
        return besides(host, rulesFiles.user().fallback());
    }

    /**
     * Returns who may take a conversation without a question, when the user has set {@code on_cap}. That is the user's
     * list. With no list, a conversation moves only from one of the usual agents, which are those that need no naming.
     * That is all that the setting meant in the release that added it.
     */
    public List<Target> forStandingOrder(String host) {
        List<Target> listed = listedBesides(host);
        return listed.isEmpty() && agents.chosenByDefault().contains(host)
                ? targets(agents.usersPlans().forHost(host).agreed())
                : listed;
    }

    /** Returns whom a question may offer, since the answer is then the consent: the list, and after it every installed agent. */
    public List<Target> forQuestion(String host) {
        List<Target> listed = listedBesides(host);
        List<Target> all = Stream.concat(
                        listed.stream(),
                        installedBesides(host).stream()
                                .filter(other -> listed.stream()
                                        .noneMatch(entry -> entry.agent().equals(other.agent()))))
                .toList();
        return all.isEmpty() ? usualBesides(host) : all;
    }

    /**
     * Returns who may take a host's reading subagents without a question, when the user's settings say so. With no
     * list, that is the usual agent, or else the only other one.
     */
    public List<Target> forEarlyWork(String host) {
        List<Target> listed = listedBesides(host);
        return listed.isEmpty() ? targets(agents.usersPlans().forHost(host).suggested()) : listed;
    }

    /**
     * The same for an approved plan, for which the user may have chosen a builder. That one goes before the list, unless
     * they have since decided against it.
     */
    public List<Target> forBuild(String host) {
        String builder = rulesFiles.user().builder();
        if (builder == null
                || builder.equals(host)
                || Vendors.names(agents.usersPlans().all().leftOut()).contains(builder)) {
            return forEarlyWork(host);
        }
        List<Target> listed = listedBesides(host);
        List<Target> own =
                listed.stream().filter(entry -> entry.agent().equals(builder)).toList();
        return Stream.concat(
                        own.isEmpty() ? Stream.of(Target.parse(builder)) : own.stream(),
                        besides(builder, listed).stream())
                .toList();
    }

    /**
     * Returns whom a question may offer while the host still has room. Such a question comes often, so it leaves out
     * the agents that the user has decided against.
     */
    public List<Target> forEarlyQuestion(String host) {
        Delegates delegates = agents.usersPlans().forHost(host);
        List<String> wanted = Vendors.names(Stream.concat(delegates.agreed().stream(), delegates.onRequest().stream())
                .toList());
        return forQuestion(host).stream()
                .filter(entry -> wanted.contains(entry.agent()))
                .toList();
    }

    /** Returns who may take the work when the user asks for another agent than this host, and names none. */
    public List<Target> forAnother(@Nullable String host) {
        List<Target> listed = listedBesides(host);
        if (!listed.isEmpty()) {
            return listed;
        }
        List<Target> installed = installedBesides(host);
        return installed.size() == 1 ? installed : besides(host, usualUnlessDeclined());
    }

    /**
     * Returns the agents that {@code auto} can mean, or refuses if that is in doubt.
     *
     * @param leavesHost true if the point is to move the work away from the host, as for its own conversation
     */
    List<Target> forAuto(@Nullable String host, boolean leavesHost) {
        List<Target> listed = listedBesides(leavesHost ? host : null);
        if (!listed.isEmpty()) {
            return listed;
        }
        List<Target> installed = installedBesides(host);
        if (installed.isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.NOT_INSTALLED,
                    "auto has no " + (host == null ? "" : "other ")
                            + "agent to choose, because none is installed. `agent-bridge doctor` says how to install one.");
        }
        if (installed.size() > 1) {
            List<String> names = installed.stream().map(Target::agent).toList();
            throw new Refusal("auto could mean " + Excerpts.listed(names, "or")
                    + ", and you have no list of plans that says which comes first. Name one, or run `agent-bridge install --agents "
                    + String.join(",", names) + "` with the plans in your order, which sets \"fallback\" in "
                    + rulesFiles.user().file() + ".");
        }
        return installed;
    }

    /**
     * Returns the reviewers for a second opinion that names none. They are the agents that the user lets take work,
     * each with the account and model of its first entry on the list. One that is at its limit is still asked, and says
     * so in the answer.
     *
     * If none of them is installed and allowed, a user who has some other agent is told how to choose that one.
     * Otherwise they are asked all the same, so that each gives its own reason and fix.
     */
    public List<Target> reviewers(@Nullable String host, DataRules rules) {
        List<Target> list = listedBesides(null);
        // The host has the code already, so it reviews even if the list leaves it out.
        Stream<String> usualHost = agents.chosenByDefault().stream()
                .filter(name -> name.equals(host) && agents.named(name).installed());
        List<Target> present = Stream.concat(
                        Vendors.names(agents.usersPlans().all().agreed()).stream(), usualHost)
                .distinct()
                .filter(rules::allows)
                .map(name -> list.stream()
                        .filter(entry -> entry.agent().equals(name))
                        .findFirst()
                        .orElse(Target.parse(name)))
                .toList();
        if (!present.isEmpty()) {
            return present;
        }
        List<String> unchosen = Vendors.names(agents.usersPlans().all().onRequest()).stream()
                .filter(rules::allows)
                .toList();
        if (!unchosen.isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.NOT_INSTALLED,
                    "None of the usual reviewers is installed and allowed here, and another agent gets your code only if you choose it. Name "
                            + Excerpts.listed(unchosen, "or")
                            + " as the reviewer, or put it on your list with `agent-bridge install --agents "
                            + String.join(",", unchosen) + "`.");
        }
        List<Target> reviewers = list.isEmpty() ? usualUnlessDeclined() : list;
        if (reviewers.isEmpty()) {
            throw new Refusal(
                    "You have let no agent take work. Name a reviewer, or run `agent-bridge install --agents` with your plans.");
        }
        return reviewers;
    }

    private List<Target> usualUnlessDeclined() {
        List<String> declined = Vendors.names(agents.usersPlans().all().leftOut());
        return usualBesides(null).stream()
                .filter(usual -> !declined.contains(usual.agent()))
                .toList();
    }

    private static List<Target> targets(List<Descriptor> agents) {
        return Vendors.names(agents).stream().map(Target::parse).toList();
    }

    private List<Target> usualBesides(@Nullable String host) {
        return besides(
                host, agents.chosenByDefault().stream().map(Target::parse).toList());
    }

    private List<Target> installedBesides(@Nullable String host) {
        return besides(
                host,
                Vendors.names(agents.askable()).stream()
                        .filter(name -> agents.named(name).installed())
                        .map(Target::parse)
                        .toList());
    }

    private static List<Target> besides(@Nullable String vendor, List<Target> targets) {
        return targets.stream().filter(target -> !target.agent().equals(vendor)).toList();
    }
}
