package dev.agentbridge.install;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.model.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Tells the user what their list of plans is, and where it doesn't match what is installed. */
final class PlansReport {
    private static final String SUBJECT = "plans";

    private PlansReport() {}

    static List<Finding> of(UsersPlans plans, Layout layout) {
        return plans.list().isEmpty() ? withoutList(plans.all(), layout) : withList(plans.list(), plans.all(), layout);
    }

    private static List<Finding> withoutList(Delegates agents, Layout layout) {
        List<Descriptor> waiting = Stream.concat(agents.onRequest().stream(), agents.leftOut().stream())
                .toList();
        List<String> installed = Vendors.names(
                Stream.concat(agents.agreed().stream(), waiting.stream()).toList());
        if (installed.isEmpty()) {
            return List.of();
        }
        String detail = waiting.isEmpty()
                ? "you have no list, so `auto` has no order to follow"
                : "you have no list, so work goes to " + Delegates.titles(waiting, "or") + " only when you ask for it";
        return List.of(new Finding(
                Finding.Level.OK,
                SUBJECT,
                detail,
                "To say which agents may take work, and in what order, run " + layout.commandToList(installed)));
    }

    private static List<Finding> withList(List<Target> list, Delegates agents, Layout layout) {
        List<String> entries = list.stream().map(Target::toString).toList();
        List<String> listed = list.stream().map(Target::agent).toList();
        List<Finding> findings =
                new ArrayList<>(List.of(Finding.ok(SUBJECT, "your list is " + String.join(", ", entries))));
        for (Descriptor agent : agents.absent()) {
            if (listed.contains(agent.name())) {
                findings.add(Finding.warning(
                        SUBJECT,
                        agent.name() + " is on your list, but it is not installed or allowed_agents forbids it",
                        agent.executable().howToInstall() + ", or take it off the list with `install --agents`."));
            }
        }
        for (Descriptor agent : agents.agreed()) {
            if (!listed.contains(agent.name())) {
                findings.add(Finding.skipped(
                        SUBJECT,
                        agent.title()
                                + " is not on your list. Your other agents are still told to use it, as before the upgrade, until you change the list",
                        toAdd(agent, entries, layout)));
            }
        }
        for (Descriptor agent : agents.leftOut()) {
            findings.add(Finding.skipped(
                    SUBJECT,
                    agent.title() + " is not on your list, so it gets work only when you ask for it",
                    toAdd(agent, entries, layout)));
        }
        return findings;
    }

    private static String toAdd(Descriptor agent, List<String> entries, Layout layout) {
        return "To add it, run "
                + layout.commandToList(
                        Stream.concat(entries.stream(), Stream.of(agent.name())).toList());
    }
}
