package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Remembers each account's caps and limits for every server, so that nobody starts an agent only to be refused again. */
public final class Quotas {
    /** The user may raise the limit or switch accounts, so even a limit with a distant reset is tried again this soon. */
    private static final Duration LONGEST_MEMORY = Duration.ofMinutes(15);

    private static final Duration FRESH_READING = Duration.ofMinutes(5);

    /** How long a status report waits for a CLI to tell its caps. */
    private static final Duration REPORTS_PATIENCE = Duration.ofSeconds(8);

    /** How long a job waits for that. */
    private static final Duration JOBS_PATIENCE = Duration.ofSeconds(4);

    private final Agents agents;
    private final Path stateDirectory;
    private final Clock clock;

    public Quotas(Agents agents, Environment environment) {
        this.agents = agents;
        this.stateDirectory = environment.stateDirectory();
        this.clock = environment.clock();
    }

    /** Like {@link #known}, but first reads the caps afresh, if the CLI can report them and paid usage is forbidden. */
    public Optional<Ending> beforeStart(Target target) {
        Agent agent = agents.named(target.agent());
        return known(target).or(() -> {
            if (!canCheckForPaidUsage(agent)) {
                return Optional.empty();
            }
            refreshForJob(agent, FRESH_READING);
            return known(target);
        });
    }

    /** Returns the ending that an attempt would meet, if a limit or paid usage is known to stand in its way. */
    public Optional<Ending> known(Target target) {
        Agent agent = agents.named(target.agent());
        LimitStore store = storeOf(agent.account());
        return paidStop(agent, target.model())
                .or(() -> store.active(wholePlan(agent), clock.instant()))
                .or(() -> store.active(oneModel(agent, target.model()), clock.instant()))
                .map(limit -> Ending.builder(Status.USAGE_LIMIT)
                        .error(headline(target, null, limit.resetsAt()) + notStarted(limit))
                        .limitResetsAt(limit.resetsAt())
                        .notes(loginNotes(agent.account()))
                        .build());
    }

    /** Stores what a run revealed about its plan, and makes the ending say whose limit it met and who paid. */
    public Ending learn(Target target, Ending reported, Warnings warnings) {
        Agent agent = agents.named(target.agent());
        keep(agent.account(), reported.caps(), warnings);
        Ending ending = reported.plusNotes(loginNotes(agent.account()));
        PaidUsage paid = ending.paidUsage();
        if (paid != null) {
            rememberPaid(agent, target.model(), ending, paid, warnings);
            if (paid.stopped()) {
                return ending.withLimitResetsAt(paid.resetsAt())
                        .withError(headline(target, ending.model(), paid.resetsAt())
                                + " It was stopped, because it had begun to run on paid usage."
                                + paidAdvice(agent, target.model()));
            }
        }
        if (ending.status() != Status.USAGE_LIMIT) {
            return ending;
        }
        Instant resetsAt = ending.limitResetsAt();
        boolean othersWork = agent.limitsOneModel(Objects.toString(ending.error(), ""));
        remember(othersWork ? oneModel(agent, target.model()) : wholePlan(agent), resetsAt, warnings);
        return ending.withError(
                headline(target, ending.model(), resetsAt) + (ending.error() == null ? "" : "\n" + ending.error()));
    }

    /**
     * Stores a limit that was met.
     *
     * @param limited has no model if the limit covers the whole plan
     */
    public void remember(Target limited, @Nullable Instant resetsAt, Warnings warnings) {
        Instant latest = clock.instant().plus(LONGEST_MEMORY);
        Instant until = resetsAt != null && resetsAt.isBefore(latest) ? resetsAt : latest;
        warnings.attempt(
                "store the limit",
                () -> storeOf(agents.named(limited.agent()).account())
                        .save(new ActiveLimit(limited, until, resetsAt, false)));
    }

    /**
     * Returns a cap that a recent reading shows to be used up. That is reason enough to pass over an agent that nobody
     * named. One that was named may still go on to paid usage, if the user allows that.
     */
    Optional<CapUse> usedUpCap(Agent agent) {
        recheckUsedUpCap(agent);
        return lastUsedUpCap(agent.account()).filter(cap -> wasReadWithin(agent.account(), LONGEST_MEMORY));
    }

    /** Asks each CLI that can tell its caps, unless its last reading is fresh. It can take seconds. */
    public void refreshCaps() {
        agents.all().stream()
                .filter(agent -> !wasReadWithin(agent.account(), FRESH_READING))
                .forEach(agent -> keep(agent.account(), agent.caps(REPORTS_PATIENCE), new Warnings()));
    }

    public PlanState stateOf(String agentName) {
        Agent agent = agents.named(agentName);
        LimitStore store = storeOf(agent.account());
        List<ActiveLimit> paid = paidStops(agent).inForce();
        Stream<ActiveLimit> ordinary = store.allActive(clock.instant()).stream()
                .filter(limit -> !limit.paid())
                .filter(limit -> paid.stream().noneMatch(stop -> stop.target().equals(limit.target())));
        return new PlanState(
                agent.account(),
                store.caps(clock.instant()),
                Stream.concat(paid.stream(), ordinary).toList());
    }

    /** Adds each account's last reading of its caps, however old, to the statistics. */
    public void addLastReadings(Stats stats) {
        for (Agent agent : agents.all()) {
            LimitStore store = storeOf(agent.account());
            store.capsReadAt()
                    .ifPresent(time ->
                            store.lastCaps().forEach(cap -> stats.add(agent.name(), new Stats.CapReading(cap, time))));
        }
    }

    private LimitStore storeOf(Account account) {
        return new LimitStore(stateDirectory, account);
    }

    private static List<String> loginNotes(Account account) {
        return account.loginFolder() == null
                ? List.of()
                : List.of(account.vendor() + " uses the login in " + account.loginFolder() + ".");
    }

    private PaidStops paidStops(Agent agent) {
        return new PaidStops(agent, storeOf(agent.account()), clock.instant());
    }

    /** Asks again about a cap that an old reading shows as used up, because the user may have moved to a larger plan. */
    private void recheckUsedUpCap(Agent agent) {
        if (lastUsedUpCap(agent.account()).isPresent()) {
            refreshForJob(agent, LONGEST_MEMORY);
        }
    }

    private Optional<ActiveLimit> paidStop(Agent agent, @Nullable String model) {
        recheckUsedUpCap(agent);
        return paidStops(agent).inForce().stream()
                .filter(stop -> stop.target().model() == null
                        || stop.target()
                                .model()
                                .equalsIgnoreCase(oneModel(agent, model).model()))
                .max(Comparator.comparing(ActiveLimit::until));
    }

    /** The stop is stored even when paid usage is allowed, so that it holds as soon as the user forbids that again. */
    private void rememberPaid(Agent agent, @Nullable String model, Ending ending, PaidUsage paid, Warnings warnings) {
        List<Target> targets = paid.wholePlan()
                ? List.of(wholePlan(agent))
                : List.of(oneModel(agent, model), oneModel(agent, ending.model() != null ? ending.model() : model));
        warnings.attempt("store the stop at paid usage", () -> paidStops(agent).remember(paid, targets));
        // This is a warning of the whole job, so that the receipt still has it after another agent has taken over.
        warnings.add(agent.name() + " went beyond its plan, and was billed as paid usage." + paidAdvice(agent, model));
    }

    private String paidAdvice(Agent agent, @Nullable String model) {
        return paidStop(agent, model)
                .map(stop -> " " + howToAllowPaidUsage(stop))
                .orElse("");
    }

    private String howToAllowPaidUsage(ActiveLimit stop) {
        return "Calls reach it again from " + Excerpts.time(stop.until())
                + ". To allow paid usage, the user can set \"paid_usage\": true in "
                + stateDirectory.resolve("config.json") + ".";
    }

    private String notStarted(ActiveLimit limit) {
        return limit.paid()
                ? " It was not started, because it could be billed as paid usage. " + howToAllowPaidUsage(limit)
                : " It was not started; calls reach it again from " + Excerpts.time(limit.until()) + ".";
    }

    private static boolean canCheckForPaidUsage(Agent agent) {
        try {
            return agent.tellsCaps() && agent.installed() && !agent.allowsPaidUsage() && agent.runsOnPlan();
        } catch (Refusal unreadableSettings) {
            // The run meets the same refusal, and reports it as its ending.
            return false;
        }
    }

    /** A CLI that gave no reading is left alone for a while, so that a slow one doesn't hold up every job. */
    private void refreshForJob(Agent agent, Duration oldest) {
        LimitStore store = storeOf(agent.account());
        if (!agent.tellsCaps()
                || wasReadWithin(agent.account(), oldest)
                || store.lastFailedReading()
                        .filter(clock.instant().minus(LONGEST_MEMORY)::isBefore)
                        .isPresent()) {
            return;
        }
        List<CapUse> caps = agent.caps(JOBS_PATIENCE);
        Warnings ignored = new Warnings();
        keep(agent.account(), caps, ignored);
        if (caps.isEmpty()) {
            ignored.attempt("note that the plan's usage is unknown", () -> store.saveFailedReading(clock.instant()));
        }
    }

    private boolean wasReadWithin(Account account, Duration age) {
        return storeOf(account)
                .capsReadAt()
                .filter(clock.instant().minus(age)::isBefore)
                .isPresent();
    }

    private Optional<CapUse> lastUsedUpCap(Account account) {
        return storeOf(account).caps(clock.instant()).stream()
                .filter(CapUse::stopsThePlan)
                .findFirst();
    }

    private void keep(Account account, List<CapUse> caps, Warnings warnings) {
        if (!caps.isEmpty()) {
            warnings.attempt("store the plan's usage", () -> storeOf(account).saveCaps(caps, clock.instant()));
        }
    }

    private static Target wholePlan(Agent agent) {
        return new Target(agent.name(), null);
    }

    private static Target oneModel(Agent agent, @Nullable String model) {
        return new Target(
                agent.name(), agent.modelFamily(Objects.requireNonNullElse(model, ActiveLimit.DEFAULT_MODEL)));
    }

    private static String headline(Target target, @Nullable String reportedModel, @Nullable Instant resetsAt) {
        String model = target.model() != null ? target.model() : reportedModel;
        return target.agent() + " (" + (model == null ? "default model" : model) + ") has hit its usage limit"
                + (resetsAt == null ? "." : ", which resets at " + Excerpts.time(resetsAt) + ".");
    }
}
