package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LocalTimes;
import java.io.IOException;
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

    /** A plan that still refuses just after its reset is tried again this much later. */
    private static final Duration LATE_RESET = Duration.ofMinutes(1);

    private final Agents agents;
    private final CapReadings readings;
    private final Path stateDirectory;
    private final Clock clock;

    public Quotas(Agents agents, Environment environment) {
        this.agents = agents;
        this.readings = new CapReadings(environment);
        this.stateDirectory = environment.stateDirectory();
        this.clock = environment.clock();
    }

    /**
     * Like {@link #known}, but first reads the caps afresh for an agent whose CLI doesn't report paid usage itself. For
     * such an agent, only the caps can show that a run would be billed.
     */
    public Optional<Ending> beforeStart(Brief brief) {
        Agent agent = agents.of(brief);
        return known(brief).or(() -> {
            if (!mustCheckForPaidUsage(agent)) {
                return Optional.empty();
            }
            readings.refresh(agent, readings.patience());
            return known(brief);
        });
    }

    /** Returns the ending that an attempt would meet, if a limit or paid usage is known to stand in its way. */
    public Optional<Ending> known(Brief brief) {
        return known(agents.of(brief), brief.model());
    }

    Optional<Ending> known(Agent agent, @Nullable String model) {
        LimitStore store = storeOf(agent.account());
        return paidStop(agent, model)
                .or(() -> store.active(wholePlan(agent), clock.instant()))
                .or(() -> store.active(oneModel(agent, model), clock.instant()))
                .map(limit -> Ending.builder(Status.USAGE_LIMIT)
                        .error(notStarted(named(agent, model), limit))
                        .limitResetsAt(limit.resetsAt())
                        .notes(loginNotes(agent.account()))
                        .build());
    }

    /** Returns the ordinary limit that this agent last met, if it still stops calls or its named reset is still to come. */
    Optional<ActiveLimit> unreset(Agent agent, @Nullable String model) {
        LimitStore store = storeOf(agent.account());
        return Stream.of(wholePlan(agent), oneModel(agent, model))
                .flatMap(target -> store.active(target, Instant.MIN).stream())
                .filter(limit -> limit.end().isAfter(clock.instant()))
                .max(Comparator.comparing(ActiveLimit::end));
    }

    /** Forgets the limits and reads the caps afresh, for a user who may have raised one. A stop at paid usage stays. */
    public void forgetLimits() throws IOException {
        for (Agent agent : everyAccount()) {
            storeOf(agent.account()).forgetOrdinary();
        }
        refreshCaps(/* insists= */ true);
    }

    /**
     * Stores what a run showed about its plan: its caps, a limit, paid usage or a missing login. Returns the ending,
     * reworded to name the account that met the limit or was billed.
     */
    public Ending learn(Brief brief, Ending reported, Warnings warnings) {
        Agent agent = agents.of(brief);
        readings.keep(agent.account(), reported.caps(), warnings);
        Ending ending = reported.plusNotes(loginNotes(agent.account()));
        String model = brief.model() != null ? brief.model() : ending.model();
        PaidUsage paid = ending.paidUsage();
        if (paid != null) {
            rememberPaid(agent, brief.model(), ending, paid, warnings);
            if (paid.stopped()) {
                ActiveLimit stop = paidStops(agent)
                        .stopFor(paid, paid.wholePlan() ? wholePlan(agent) : oneModel(agent, brief.model()));
                return ending.withLimitResetsAt(paid.resetsAt())
                        .withError(LimitText.sentence(
                                        named(agent, model), stop, "was stopped as it began to run on paid usage")
                                + howToAllowPaidUsage());
            }
        }
        if (ending.status() == Status.OK && paid == null) {
            for (Target answered : List.of(wholePlan(agent), oneModel(agent, brief.model()))) {
                warnings.attempt(
                        "forget the limit", () -> storeOf(agent.account()).forgetLapsed(answered, clock.instant()));
            }
        }
        if (ending.status() == Status.AUTH_REQUIRED) {
            warnings.attempt("note the login", () -> storeOf(agent.account()).doubtLogin(true));
        }
        if (ending.status() != Status.USAGE_LIMIT) {
            return ending;
        }
        boolean othersWork = agent.limitsOneModel(Objects.toString(ending.error(), ""));
        ActiveLimit limit = remember(
                agent,
                othersWork ? oneModel(agent, brief.model()) : wholePlan(agent),
                ending.limitResetsAt(),
                warnings);
        return ending.withError(LimitText.sentence(named(agent, model), limit, ""))
                .withLimitMessages(Stream.ofNullable(ending.error()).toList());
    }

    /** Stores the limit that a host has met in its own conversation, and so on the login that it runs on. */
    public void rememberOfHost(String host, Instant resetsAt) {
        Agent agent = agents.named(host);
        remember(agent, wholePlan(agent), resetsAt, new Warnings());
    }

    /**
     * Returns the cap that stops the plan for longest, if a recent reading shows one to be used up. That is reason enough
     * to pass over an agent that nobody named. One that was named may still go on to paid usage, if the user allows that.
     */
    Optional<CapUse> usedUpCap(Agent agent) {
        recheckUsedUpCap(agent);
        return lastUsedUpCap(agent.account()).filter(cap -> readings.wasReadWithin(agent.account(), LONGEST_MEMORY));
    }

    /** False if no limit is stored for this agent's login, and nothing suggests that it is logged out. */
    boolean mayHaveTrouble(Agent agent) {
        LimitStore store = storeOf(agent.account());
        return store.isLoginDoubted() || !store.allActive(clock.instant()).isEmpty();
    }

    CapReadings readings() {
        return readings;
    }

    /**
     * Asks each account's CLI for its caps, unless its last reading is fresh. It can take seconds.
     *
     * @param insists true to also ask a CLI that was silent lately, for a user who wants the caps above all
     */
    public void refreshCaps(boolean insists) {
        readings.refreshForReport(everyAccount(), insists);
    }

    /** Returns the state of each account. A vendor's first is the one that this process's environment selects. */
    public List<PlanState> states() {
        return everyAccount().stream().map(this::stateOf).toList();
    }

    public PlanState stateOf(Agent agent) {
        List<ActiveLimit> paid = paidStops(agent).inForce();
        Stream<ActiveLimit> ordinary = storeOf(agent.account()).allActive(clock.instant()).stream()
                .filter(limit -> !limit.paid())
                .filter(limit -> paid.stream().noneMatch(stop -> stop.target().equals(limit.target())));
        List<CapUse> caps = readings.caps(agent.account());
        return new PlanState(
                agent.account(),
                agent.installed(),
                caps,
                Stream.concat(paid.stream(), ordinary).toList(),
                // A limit that has lapsed is shown only if the caps are unknown, since they say more than an old
                // refusal does.
                caps.isEmpty() ? storeOf(agent.account()).lapsed(clock.instant()) : List.of());
    }

    /** Notes how the plans stand just before this brief's agent starts. */
    public RunGauge startGauge(Brief brief) {
        List<Account> accounts = everyAccount().stream().map(Agent::account).toList();
        return new RunGauge(agents.of(brief).account(), accounts, readings, clock);
    }

    /** Adds each account's last reading of its caps, however old, to the statistics. */
    public void addLastReadings(Stats stats) {
        for (Agent agent : everyAccount()) {
            LimitStore.Reading last = storeOf(agent.account()).reading();
            Instant time = last.readAt();
            if (time != null) {
                last.caps().forEach(cap -> stats.add(agent.account().label(), new Stats.CapReading(cap, time)));
            }
        }
    }

    /** Settings that can't be read name no accounts here, so that they don't keep the user from their statistics. */
    private List<Agent> everyAccount() {
        try {
            return agents.onEveryAccount();
        } catch (Refusal unreadableSettings) {
            return List.copyOf(agents.all());
        }
    }

    /** {@code limited} has no model if the limit covers the whole plan. */
    private ActiveLimit remember(Agent agent, Target limited, @Nullable Instant reported, Warnings warnings) {
        Instant now = clock.instant();
        boolean isLate = reported != null && !reported.isAfter(now) && reported.isAfter(now.minus(LONGEST_MEMORY));
        Instant resetsAt = isLate ? now.plus(LATE_RESET) : reported;
        Instant latest = now.plus(LONGEST_MEMORY);
        Instant until = resetsAt != null && resetsAt.isBefore(latest) ? resetsAt : latest;
        ActiveLimit limit = new ActiveLimit(limited, until, resetsAt, false);
        warnings.attempt("store the limit", () -> storeOf(agent.account()).save(limit));
        // A reset that is long past says nothing about when the plan is back.
        return until.isBefore(now) ? new ActiveLimit(limited, now, null, false) : limit;
    }

    private LimitStore storeOf(Account account) {
        return readings.storeOf(account);
    }

    /** A receipt names a listed account beside its agent, so only a login without a name needs a note. */
    private static List<String> loginNotes(Account account) {
        return account.loginFolder() == null || account.name() != null
                ? List.of()
                : List.of(account.vendor() + " uses the login in " + account.loginFolder() + ".");
    }

    private PaidStops paidStops(Agent agent) {
        return new PaidStops(agent, storeOf(agent.account()), clock.instant());
    }

    /** Asks again about a cap that an old reading shows as used up, because the user may have moved to a larger plan. */
    private void recheckUsedUpCap(Agent agent) {
        if (lastUsedUpCap(agent.account()).isPresent()) {
            readings.refresh(agent, LONGEST_MEMORY, readings.patience());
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
        warnings.add(agent.account().label() + " went beyond its plan, and was billed as paid usage."
                + paidAdvice(agent, model));
    }

    private String paidAdvice(Agent agent, @Nullable String model) {
        return paidStop(agent, model)
                .map(stop ->
                        " Calls reach it again from " + LocalTimes.withDay(stop.until()) + "." + howToAllowPaidUsage())
                .orElse("");
    }

    private String howToAllowPaidUsage() {
        return " " + Advice.USER_CAN_ALLOW_PAYING + " \"paid_usage\": true in " + stateDirectory.resolve("config.json")
                + ".";
    }

    private String notStarted(String who, ActiveLimit limit) {
        return limit.paid()
                ? LimitText.sentence(who, limit, "was not started, because it could be billed as paid usage")
                        + howToAllowPaidUsage()
                : LimitText.sentence(who, limit, "was not started");
    }

    private static boolean mustCheckForPaidUsage(Agent agent) {
        try {
            return agent.tellsCaps()
                    && !agent.descriptor().has(Descriptor.Trait.REPORTS_PAID_USAGE)
                    && agent.installed()
                    && !agent.allowsPaidUsage()
                    && agent.runsOnPlan();
        } catch (Refusal unreadableSettings) {
            // The run meets the same refusal, and reports it as its ending.
            return false;
        }
    }

    private Optional<CapUse> lastUsedUpCap(Account account) {
        return readings.caps(account).stream()
                .filter(CapUse::stopsThePlan)
                .max(Comparator.comparing(cap -> Objects.requireNonNull(cap.resetsAt())));
    }

    private static Target wholePlan(Agent agent) {
        return new Target(agent.name(), null);
    }

    private static Target oneModel(Agent agent, @Nullable String model) {
        return new Target(
                agent.name(), agent.modelFamily(Objects.requireNonNullElse(model, ActiveLimit.DEFAULT_MODEL)));
    }

    private static String named(Agent agent, @Nullable String model) {
        return agent.account().label() + (model == null ? "" : " (" + Excerpts.oneLine(model, 200) + ")");
    }
}
