package dev.agentbridge.core.plans;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.LimitStore;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps each account's last reading of its caps, and asks its CLI for a new one when that is stale. */
final class CapReadings {
    static final Duration FRESH = Duration.ofMinutes(5);

    /** A CLI that gave no reading is left alone for this long, so that a slow one doesn't hold up every job. */
    private static final Duration QUIET_AFTER_SILENCE = Duration.ofMinutes(15);

    /** How long a status report waits for the CLIs to tell their caps. */
    private static final Duration REPORTS_PATIENCE = Duration.ofSeconds(8);

    /** How long a job waits for that. A second CLI gets what the first has left of it, or else {@link #LEAST_PATIENCE}. */
    private static final Duration JOBS_PATIENCE = Duration.ofSeconds(4);

    /**
     * Each CLI gets at least this long, which it may need to start, answer and end. Otherwise one slow CLI would leave
     * the next plan's caps unread, and its reserve could be spent.
     */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(3);

    private final Environment environment;

    CapReadings(Environment environment) {
        this.environment = environment;
    }

    LimitStore storeOf(Account account) {
        return new LimitStore(environment.stateDirectory(), account);
    }

    /** Starts the time that one job may spend on asking. */
    Deadline patience() {
        return Deadline.after(JOBS_PATIENCE, environment.steadyClock());
    }

    /** Returns the last known use of each cap that has not been reset since. */
    List<CapUse> caps(Account account) {
        return storeOf(account).caps(now());
    }

    boolean wasReadWithin(Account account, Duration age) {
        return storeOf(account).reading().isNewerThan(now().minus(age));
    }

    /** Returns the caps if their last reading is fresh, and otherwise empty. */
    Optional<List<CapUse>> freshCaps(Account account) {
        LimitStore.Reading last = storeOf(account).reading();
        return last.isNewerThan(now().minus(FRESH)) ? Optional.of(last.capsAt(now())) : Optional.empty();
    }

    void keep(Account account, List<CapUse> caps, Warnings warnings) {
        if (!caps.isEmpty()) {
            warnings.attempt("store the plan's usage", () -> storeOf(account).saveCaps(caps, now()));
        }
    }

    void refresh(Agent agent, Deadline patience) {
        refresh(agent, FRESH, patience);
    }

    /** Asks the CLI, unless its last reading is younger than {@code oldest}. No answer leaves the caps as they were. */
    void refresh(Agent agent, Duration oldest, Deadline patience) {
        Account account = agent.account();
        if (agent.tellsCaps() && !wasReadWithin(account, oldest) && !wasSilentLately(account)) {
            Duration left = patience.left();
            ask(agent, left.compareTo(LEAST_PATIENCE) < 0 ? LEAST_PATIENCE : left);
        }
    }

    private boolean wasSilentLately(Account account) {
        return storeOf(account)
                .lastFailedReading()
                .filter(now().minus(QUIET_AFTER_SILENCE)::isBefore)
                .isPresent();
    }

    private void ask(Agent agent, Duration patience) {
        Account account = agent.account();
        if (!hasHome(account)) {
            return;
        }
        List<CapUse> caps = agent.caps(patience);
        Warnings ignored = new Warnings();
        keep(account, caps, ignored);
        if (caps.isEmpty()) {
            ignored.attempt("note that the plan's usage is unknown", () -> {
                storeOf(account).saveFailedReading(now());
                storeOf(account).doubtLogin(true);
            });
        }
    }

    void refreshTogether(List<Agent> agents, Deadline patience) {
        sideBySide(agents, agent -> refresh(agent, patience));
    }

    /** Like {@link #refreshTogether}, but waits longer. {@code insists} also asks a CLI that was silent lately. */
    void refreshForReport(List<Agent> agents, boolean insists) {
        sideBySide(agents, agent -> {
            if (!wasReadWithin(agent.account(), FRESH) && (insists || !wasSilentLately(agent.account()))) {
                ask(agent, REPORTS_PATIENCE);
            }
        });
    }

    /**
     * True if the CLI says that it is logged out. It is asked only after a sign of that, such as a run that failed for
     * it, so that an ordinary choice starts no process, and a user who has logged in since is believed at once.
     */
    boolean isLoggedOut(Agent agent, Deadline patience) {
        LimitStore store = storeOf(agent.account());
        if (!store.isLoginDoubted() || patience.hasPassed()) {
            return false;
        }
        AgentHealth.Login login = inThread(() -> agent.health().login())
                .completeOnTimeout(AgentHealth.Login.UNKNOWN, patience.left().toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (login != AgentHealth.Login.NONE) {
            new Warnings().attempt("note the login", () -> store.doubtLogin(false));
        }
        return login == AgentHealth.Login.NONE;
    }

    /** A CLI that is started on a missing home would create it, and so hide the mistake in the user's settings. */
    private static boolean hasHome(Account account) {
        return account.loginFolder() == null || Files.isDirectory(account.loginFolder());
    }

    private static void sideBySide(List<Agent> agents, Consumer<Agent> ask) {
        List<CompletableFuture<Agent>> asked = agents.stream()
                .filter(agent -> agent.tellsCaps() && agent.installed())
                .map(agent -> inThread(() -> {
                    ask.accept(agent);
                    return agent;
                }))
                .toList();
        asked.forEach(CompletableFuture::join);
    }

    private static <T> CompletableFuture<T> inThread(Supplier<T> question) {
        return CompletableFuture.supplyAsync(
                question, work -> Daemons.thread("caps", work).start());
    }

    private Instant now() {
        return environment.clock().instant();
    }
}
