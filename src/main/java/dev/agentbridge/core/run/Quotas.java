package dev.agentbridge.core.run;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Remembers usage limits for every server, so that nobody starts an agent only to be told again. */
public record Quotas(LimitStore store, Agents agents, Clock clock) {
    /** The user may raise the limit or switch accounts, so even a far reset is tried again this soon. */
    private static final Duration LONGEST_MEMORY = Duration.ofMinutes(15);

    private static final Duration FRESH_READING = Duration.ofMinutes(5);

    /** How long a report waits for a reading. */
    private static final Duration REPORTS_PATIENCE = Duration.ofSeconds(8);

    private static final Duration JOBS_PATIENCE = Duration.ofSeconds(4);

    /** As {@link #known}, after a free look at the caps if the run could otherwise be billed without warning. */
    Optional<Ending> beforeStart(Brief brief) {
        return known(brief).or(() -> {
            if (!canCheckForPaidUsage(agents.named(brief.agent()))) {
                return Optional.empty();
            }
            refreshForJob(brief.agent(), FRESH_READING);
            return known(brief);
        });
    }

    /** The ending that the brief would meet, if a limit or paid usage is known to stand in its way. */
    public Optional<Ending> known(Brief brief) {
        LimitStore login = storeOf(brief.agent());
        return paidStop(brief)
                .or(() -> login.active(wholePlan(brief), clock.instant()))
                .or(() -> login.active(oneModel(brief, brief.model()), clock.instant()))
                .map(limit -> Ending.builder(Status.USAGE_LIMIT)
                        .error(headline(brief, null, limit.resetsAt()) + notStarted(limit))
                        .limitResetsAt(limit.resetsAt())
                        .notes(loginNote(brief.agent()).stream().toList())
                        .build());
    }

    /** Stores what the run revealed, and makes the ending say whose limit it met and who paid. */
    Ending learn(Brief brief, Ending reported, Warnings warnings) {
        keep(brief.agent(), reported.caps(), warnings);
        Ending ending = reported.withNotes(Stream.concat(reported.notes().stream(), loginNote(brief.agent()).stream())
                .toList());
        PaidUsage paid = ending.paidUsage();
        if (paid != null) {
            rememberPaid(brief, ending, paid, warnings);
            if (paid.stopped()) {
                return ending.withLimitResetsAt(paid.resetsAt())
                        .withError(headline(brief, ending.model(), paid.resetsAt())
                                + " It was stopped, because it had begun to run on paid usage."
                                + paidAdvice(brief));
            }
        }
        if (ending.status() != Status.USAGE_LIMIT) {
            return ending;
        }
        Instant resetsAt = ending.limitResetsAt();
        boolean othersWork = agents.named(brief.agent()).limitsOneModel(Objects.toString(ending.error(), ""));
        remember(othersWork ? oneModel(brief, brief.model()) : wholePlan(brief), resetsAt, warnings);
        return ending.withError(
                headline(brief, ending.model(), resetsAt) + (ending.error() == null ? "" : "\n" + ending.error()));
    }

    public void remember(Target limited, @Nullable Instant resetsAt, Warnings warnings) {
        Instant latest = clock.instant().plus(LONGEST_MEMORY);
        Instant until = resetsAt != null && resetsAt.isBefore(latest) ? resetsAt : latest;
        warnings.attempt(
                "store the limit",
                () -> storeOf(limited.agent()).save(new ActiveLimit(limited, until, resetsAt, false)));
    }

    /** Why to pass over an agent that wasn't asked for by name. One that was may go on to paid usage, if the user allows that. */
    public Optional<String> spentCap(String agent) {
        if (lastSpentCap(agent).isPresent()) {
            refreshForJob(agent, LONGEST_MEMORY);
        }
        return lastSpentCap(agent)
                .filter(cap -> wasReadWithin(agent, LONGEST_MEMORY))
                .map(cap -> agent + "'s " + cap.title() + " cap is used up until "
                        + Excerpts.time(Objects.requireNonNull(cap.resetsAt())) + ".");
    }

    /** Asks each CLI that can tell, unless its last reading is fresh. */
    public void refreshCaps() {
        agents.names().stream()
                .filter(agent -> !wasReadWithin(agent, FRESH_READING))
                .forEach(agent -> keep(agent, agents.named(agent).caps(REPORTS_PATIENCE), new Warnings()));
    }

    public List<ActiveLimit> active() {
        List<ActiveLimit> limits = new ArrayList<>();
        for (String agent : agents.names()) {
            List<ActiveLimit> paid = paidStops(agent).inForce();
            limits.addAll(paid);
            storeOf(agent).allActive(clock.instant()).stream()
                    .filter(limit -> !limit.paid() && limit.target().agent().equals(agent))
                    .filter(limit ->
                            paid.stream().noneMatch(stop -> stop.target().equals(limit.target())))
                    .forEach(limits::add);
        }
        return limits;
    }

    /** By agent, for those that have reported any. */
    public Map<String, List<CapUse>> caps() {
        Map<String, List<CapUse>> caps = new TreeMap<>();
        agents.names().forEach(agent -> caps.put(agent, storeOf(agent).caps(agent, clock.instant())));
        caps.values().removeIf(List::isEmpty);
        return caps;
    }

    /** By agent, the folder of each login that is not in its vendor's usual one. */
    public Map<String, Path> unusualLogins() {
        Map<String, Path> logins = new TreeMap<>();
        agents.names()
                .forEach(agent ->
                        agents.named(agent).cli().unusualLogin().ifPresent(folder -> logins.put(agent, folder)));
        return logins;
    }

    /** Each login has a plan of its own, so one login's limit must not refuse calls on another. */
    public LimitStore storeOf(String agent) {
        return agents.named(agent).cli().unusualLogin().map(store::ofLogin).orElse(store);
    }

    private Optional<String> loginNote(String agent) {
        return agents.named(agent).cli().unusualLogin().map(folder -> agent + " uses the login in " + folder + ".");
    }

    private PaidStops paidStops(String agent) {
        return new PaidStops(agents.named(agent), storeOf(agent), clock.instant());
    }

    /** An old reading is checked first where that is free, because the user may have moved to a larger plan. */
    private Optional<ActiveLimit> paidStop(Brief brief) {
        if (lastSpentCap(brief.agent()).isPresent()) {
            refreshForJob(brief.agent(), LONGEST_MEMORY);
        }
        return paidStops(brief.agent()).inForce().stream()
                .filter(stop -> stop.target().model() == null
                        || stop.target()
                                .model()
                                .equalsIgnoreCase(oneModel(brief, brief.model()).model()))
                .max(Comparator.comparing(ActiveLimit::until));
    }

    /** The stop is stored even when paid usage is allowed, so that it holds as soon as the user takes that back. */
    private void rememberPaid(Brief brief, Ending ending, PaidUsage paid, Warnings warnings) {
        List<Target> targets = paid.wholePlan()
                ? List.of(wholePlan(brief))
                : List.of(
                        oneModel(brief, brief.model()),
                        oneModel(brief, ending.model() != null ? ending.model() : brief.model()));
        warnings.attempt(
                "store the stop at paid usage", () -> paidStops(brief.agent()).remember(paid, targets));
        // This is a warning of the whole job, so that the receipt still has it after another agent has taken over.
        warnings.add(brief.agent() + " went beyond its plan, and was billed as paid usage." + paidAdvice(brief));
    }

    private String paidAdvice(Brief brief) {
        return paidStop(brief)
                .map(stop -> " " + paidStops(brief.agent()).advice(stop.until()))
                .orElse("");
    }

    private String notStarted(ActiveLimit limit) {
        return limit.paid()
                ? " It was not started, because it could be billed as paid usage. "
                        + paidStops(limit.target().agent()).advice(limit.until())
                : " It was not started; calls reach it again from " + Excerpts.time(limit.until()) + ".";
    }

    private static boolean canCheckForPaidUsage(Agent agent) {
        try {
            return agent.tellsCaps() && agent.installed() && !agent.cli().allowsPaidUsage() && agent.runsOnPlan();
        } catch (Refusal unreadableSettings) {
            // The run meets the same refusal, and reports it as its ending.
            return false;
        }
    }

    /** A CLI that gave no reading is left alone for a while, so that a slow one doesn't hold up every job. */
    private void refreshForJob(String agent, Duration oldest) {
        LimitStore login = storeOf(agent);
        if (!agents.named(agent).tellsCaps()
                || wasReadWithin(agent, oldest)
                || login.lastSilence(agent)
                        .filter(clock.instant().minus(LONGEST_MEMORY)::isBefore)
                        .isPresent()) {
            return;
        }
        List<CapUse> caps = agents.named(agent).caps(JOBS_PATIENCE);
        Warnings ignored = new Warnings();
        keep(agent, caps, ignored);
        if (caps.isEmpty()) {
            ignored.attempt("note that the plan's usage is unknown", () -> login.saveSilence(agent, clock.instant()));
        }
    }

    private boolean wasReadWithin(String agent, Duration age) {
        return storeOf(agent)
                .capsReadAt(agent)
                .filter(clock.instant().minus(age)::isBefore)
                .isPresent();
    }

    private Optional<CapUse> lastSpentCap(String agent) {
        return storeOf(agent).caps(agent, clock.instant()).stream()
                .filter(CapUse::stopsThePlan)
                .findFirst();
    }

    private void keep(String agent, List<CapUse> caps, Warnings warnings) {
        if (!caps.isEmpty()) {
            warnings.attempt("store the plan's usage", () -> storeOf(agent).saveCaps(agent, caps, clock.instant()));
        }
    }

    private static Target wholePlan(Brief brief) {
        return new Target(brief.agent(), null);
    }

    private Target oneModel(Brief brief, @Nullable String named) {
        String model = Objects.requireNonNullElse(named, ActiveLimit.DEFAULT_MODEL);
        return new Target(brief.agent(), agents.named(brief.agent()).modelFamily(model));
    }

    private static String headline(Brief brief, @Nullable String reportedModel, @Nullable Instant resetsAt) {
        String model = brief.model() != null ? brief.model() : reportedModel;
        return brief.agent() + " (" + (model == null ? "default model" : model) + ") has hit its usage limit"
                + (resetsAt == null ? "." : ", which resets at " + Excerpts.time(resetsAt) + ".");
    }
}
