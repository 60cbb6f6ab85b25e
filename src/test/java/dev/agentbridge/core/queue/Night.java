package dev.agentbridge.core.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.TaskState;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.TaskRecord;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** The real queue over three made-up plans. The test sets the clock, and takes the worker's steps itself. */
final class Night implements AutoCloseable {
    final MadeUpPlan alpha = new MadeUpPlan("alpha");
    final MadeUpPlan beta = new MadeUpPlan("beta");
    final MadeUpPlan gamma = new MadeUpPlan("gamma");

    Rig rig;
    Backlog backlog;

    private final Sandbox sandbox;
    private final int slots;
    private final Rig.Script script;
    private final QueueStore store;

    Night(Sandbox sandbox, int slots, Rig.Script script) {
        this.sandbox = sandbox;
        this.slots = slots;
        this.script = script;
        this.store = new QueueStore(sandbox.state());
        List.of("alpha", "beta", "gamma").forEach(name -> sandbox.standIn(name, ""));
        gamma.hasSandbox = false;
        configure("{'fallback': ['alpha', 'beta', 'gamma']}");
        sandbox.write("README", "one\ntwo\nthree\n");
        sandbox.commitAll();
        sandbox.nameGitUser();
        rig = newProcess(Instant.now().truncatedTo(ChronoUnit.HOURS));
        backlog = rig.bridge.backlog();
    }

    static JobRequestBuilder read(String agent) {
        return JobRequest.builder("test", agent, "");
    }

    static JobRequestBuilder write(String agent) {
        return read(agent).access(Access.FULL);
    }

    /** Reports a tool call, as an agent that has got to work does. */
    static void step(Observer observer, String title) {
        ToolCall call = new ToolCall(title, ToolCall.Kind.EXECUTE, title, null, null);
        observer.on(new AgentEvent.ToolStarted(call));
        observer.on(new AgentEvent.ToolFinished(call, ToolCall.Result.OK, ""));
    }

    void configure(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }

    /** Builds the core anew, as a command in a shell with the sandbox's present variables would. */
    Rig newProcess(Instant now) {
        Rig made = new Rig(sandbox, List.of(alpha.vendor(), beta.vendor(), gamma.vendor()), slots, script);
        made.now = now;
        return made;
    }

    String add(JobRequestBuilder options, String task) throws IOException {
        return add(new NewTasks(options.build(), List.of(task), null, null, false, false));
    }

    String add(NewTasks tasks) throws IOException {
        return backlog.add(tasks).get(0).id();
    }

    void pass(Duration time) {
        rig.now = rig.now.plus(time);
    }

    /** Takes steps until no job is under way. Returns true if the worker would then exit. */
    boolean work() throws IOException {
        return workUntil(job -> false);
    }

    /** Takes steps until each job under way is one that the test is holding up. */
    boolean workUntil(Predicate<Job> isHeldUp) throws IOException {
        while (true) {
            boolean isFinished = worker().step(new Cancellation()).isPresent();
            List<Job> jobs = worker().jobsUnderWay();
            await(() -> jobs.stream()
                    .allMatch(job -> isHeldUp.test(job) || job.current().status() != Status.RUNNING));
            if (jobs.stream().allMatch(job -> job.current().status() == Status.RUNNING)) {
                return isFinished;
            }
        }
    }

    QueueWorker worker() {
        return backlog.steps();
    }

    /** Ends the worker and its jobs wherever they are, and makes a new one that knows only what is stored. */
    void restart() {
        close();
        rig = newProcess(rig.now);
        backlog = rig.bridge.backlog();
    }

    @Override
    public void close() {
        worker().close();
        rig.bridge.close();
    }

    /** The task as it stands for a worker that is alive. */
    TaskRecord task(String id) throws IOException {
        TaskRecord stored = store.read().task(id).orElseThrow();
        return stored.state() == TaskState.RUNNING ? stored : entry(id).task();
    }

    QueueState.Entry entry(String id) throws IOException {
        return backlog.state(null).tasks().stream()
                .filter(entry -> entry.task().id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    List<TaskRecord> stored() {
        return store.read().tasks();
    }

    /** A week has thousands of these waits, so they look far more often than {@link Waits} does. */
    static void await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + Waits.PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as("the jobs come to rest").isNegative();
            LockSupport.parkNanos(300_000);
        }
    }
}
