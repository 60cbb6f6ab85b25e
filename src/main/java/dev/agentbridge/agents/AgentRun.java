package dev.agentbridge.agents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.stream.Transcript;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.PaidUsage;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.process.Supervised;
import dev.agentbridge.store.Placeholders;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of an agent's CLI. It holds the state that a vendor's launch code and its decoder share. */
public final class AgentRun {
    private static final Logger LOG = LoggerFactory.getLogger(AgentRun.class);

    private final Brief brief;
    private final Path directory;
    private final TempFiles files;
    private final Scratch scratch;
    private final Path state;
    private final List<Placeholders> placeholders = new ArrayList<>();
    private final TouchedPlaces places;
    private final Transcript transcript;
    private final StepTracker steps = new StepTracker();
    private final ShellLines shellLines = new ShellLines();
    private final Optional<Observer.Approver> approver;
    private final CompletableFuture<Supervised> process = new CompletableFuture<>();
    private final ExecutorService prompts = Executors.newSingleThreadExecutor(Daemons.named("permission-prompts"));
    private final ScheduledExecutorService watchers =
            Executors.newSingleThreadScheduledExecutor(Daemons.named("run-watcher"));
    private final BooleanSupplier mayPay;
    private final Set<String> rejectedSettings;
    private volatile boolean turnOver;
    private volatile @Nullable PaidUsage paidUsage;
    private volatile boolean stoppedForPaying;
    private volatile @Nullable String abortReason;

    /** Calls {@code mayPay} each time that it matters, so that a change to the user's setting reaches a running job. */
    AgentRun(
            Brief brief,
            Path directory,
            Environment environment,
            Observer observer,
            BooleanSupplier mayPay,
            Set<String> rejectedSettings) {
        this.rejectedSettings = rejectedSettings;
        this.brief = brief;
        this.directory = directory;
        this.files = new TempFiles(environment);
        this.scratch = new Scratch(environment);
        this.state = environment.stateDirectory();
        this.places = new TouchedPlaces(directory, environment);
        this.transcript = new Transcript(observer.after(steps));
        this.approver = observer.approver();
        this.mayPay = mayPay;
    }

    public Brief brief() {
        return brief;
    }

    /** The directory in which the agent works. It differs from the brief's origin when the job is isolated. */
    public Path directory() {
        return directory;
    }

    /** The settings that the CLI rejected in earlier starts for this brief. This run leaves them out. */
    public Set<String> rejectedSettings() {
        return rejectedSettings;
    }

    public TempFiles files() {
        return files;
    }

    public Scratch scratch() {
        return scratch;
    }

    /** Notes the empty files that the CLI's sandbox may make, to remove them when the run ends. Call it before the CLI starts. */
    public void expect(Placeholders.Kinds kinds) {
        placeholders.add(Placeholders.expect(kinds, state));
    }

    /**
     * The places that the agent has touched. A decoder reports each tool call here, because a step's title is too short
     * to show where the agent read.
     */
    public TouchedPlaces places() {
        return places;
    }

    public ShellLines shellLines() {
        return shellLines;
    }

    public Transcript transcript() {
        return transcript;
    }

    /** True if a person is there to answer permission prompts. */
    public boolean attended() {
        return approver.isPresent();
    }

    /**
     * Asks the person to allow a tool call, and sends the CLI the reply. Prompts are shown one at a time, on another
     * thread, so that the CLI's output is still read meanwhile.
     */
    public void askPermission(ToolCall call, Function<Boolean, String> reply) {
        prompts.execute(() -> {
            try {
                send(reply.apply(allows(call)));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    public void send(String text) {
        withProcess(cli -> cli.send(text.getBytes(UTF_8)));
    }

    /** Records that the CLI has printed its result. From now on it has only a short while to exit. */
    public void turnOver() {
        turnOver = true;
        withProcess(cli -> {
            cli.closeInput();
            cli.finishSoon();
        });
    }

    /** Stops the CLI at once and fails the run. Nothing that it prints afterwards is read. */
    public void abort(String reason) {
        abortReason = reason;
        withProcess(Supervised::stop);
    }

    /** Records that the run has been billed beyond the plan. */
    public void billed(PaidUsage usage) {
        paidUsage = usage;
    }

    /**
     * Stops the CLI, unless the user allows paid usage. A decoder calls this when the CLI is about to make a request
     * that would be billed. The output is still read, so an answer that arrives before the CLI has gone is kept.
     */
    public void stopUnlessAllowedToPay() {
        if (!stoppedForPaying && !mayPay.getAsBoolean()) {
            stoppedForPaying = true;
            withProcess(Supervised::stop);
        }
    }

    @Nullable
    PaidUsage paidUsage() {
        return paidUsage;
    }

    boolean wasStoppedForPaying() {
        return stoppedForPaying;
    }

    /**
     * Calls {@code check} repeatedly on another thread until the run ends, to notice things that the CLI doesn't print.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void watch(Duration interval, Runnable check) {
        watchers.scheduleWithFixedDelay(check, interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    StepTracker steps() {
        return steps;
    }

    void attach(Supervised cli) {
        steps.idle();
        process.complete(cli);
    }

    boolean isTurnOver() {
        return turnOver;
    }

    @Nullable
    String abortReason() {
        return abortReason;
    }

    void end() {
        prompts.shutdownNow();
        watchers.shutdown();
        placeholders.forEach(Placeholders::close);
        scratch.close();
        files.close();
    }

    private boolean allows(ToolCall call) throws InterruptedException {
        try {
            return approver.isPresent() && approver.get().allows(call);
        } catch (RuntimeException e) {
            LOG.warn("Could not ask for permission, so it was denied", e);
            return false;
        }
    }

    /** Defers the action until the process is attached, because the CLI's first line can arrive before then. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void withProcess(Consumer<Supervised> action) {
        process.thenAccept(action);
    }
}
