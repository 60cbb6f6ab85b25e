package dev.agentbridge.install;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Agreement;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Keeps the {@link Agreement} in step with what the user says in an install, and with what they had before an upgrade. */
record Consent(Vendors vendors, Layout layout, InstallRecord record, Predicate<Descriptor> isInstalled) {
    /** Has an entry once a release that follows the user's list has placed the texts. */
    private static final Section FOLLOWS_LIST = new Section("follows_list");

    /** Throws a {@link Refusal} if the user's settings can't be read. */
    UsersPlans plans() {
        return UsersPlans.read(
                vendors.rulesFiles(layout.environment()).user(), vendors, layout.environment(), isInstalled);
    }

    /** Notes that the user has just chosen these plans. Their choice replaces whatever was agreed before. */
    void chose(List<Target> plans) throws IOException {
        if (plans.isEmpty()) {
            new Agreement(layout).save(plans, List.of());
        } else {
            new Agreement(layout).forget();
        }
        record.put(FOLLOWS_LIST, layout.agreementFile(), "");
    }

    /**
     * Call this before any text is placed. Earlier releases delegated to the usual agents whatever the list said, so a
     * list from that time is no decision against them, and an upgrade keeps their texts.
     */
    void carryOver() throws IOException {
        UsersPlans plans = plans();
        Agreement agreement = new Agreement(layout);
        if (agreement.agentsFor(plans.list()).isEmpty()) {
            // An agreement that has lapsed must not come back if the list does.
            agreement.forget();
        }
        boolean upgrade = record.paths(FOLLOWS_LIST).isEmpty()
                && !record.paths(Section.TEXTS).isEmpty();
        if (upgrade
                && plans.all().leftOut().stream().anyMatch(agent -> agent.has(Descriptor.Trait.CHOSEN_BY_DEFAULT))) {
            Stream<String> usual = vendors.with(Descriptor.Trait.CHOSEN_BY_DEFAULT).stream()
                    .filter(isInstalled)
                    .map(Descriptor::name);
            agreement.save(
                    plans.list(),
                    Stream.concat(usual, plans.list().stream().map(Target::agent))
                            .distinct()
                            .toList());
        }
        record.put(FOLLOWS_LIST, layout.agreementFile(), "");
    }

    /** For a user with no list, {@code --allow} is their yes to the only other agent that one of these hosts has. */
    void allowOnlyOther(List<String> hosts) throws IOException {
        UsersPlans plans = plans();
        Agreement agreement = new Agreement(layout);
        // Scripts pass this flag as a matter of course, so it doesn't undo a no to every agent.
        if (!plans.list().isEmpty()
                || agreement.agentsFor(List.of()).filter(List::isEmpty).isPresent()) {
            return;
        }
        List<String> before =
                agreement.agentsFor(List.of()).orElse(Vendors.names(vendors.with(Descriptor.Trait.CHOSEN_BY_DEFAULT)));
        Stream<String> suggested =
                hosts.stream().flatMap(host -> Vendors.names(plans.forHost(host).suggested()).stream());
        List<String> after =
                Stream.concat(before.stream(), suggested).distinct().toList();
        if (!after.equals(before)) {
            agreement.save(List.of(), after);
        }
    }
}
