package dev.agentbridge.core;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Status;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** The whole core, with clocks that the test sets and a script in place of each agent's process. */
public final class Rig {
    public final List<Brief> started = new CopyOnWriteArrayList<>();
    public final Bridge bridge;

    /** The time of day. */
    public volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");

    /** The clock of the deadlines. It stands still, so that no test depends on how fast the machine is. */
    private final AtomicReference<Instant> steady = new AtomicReference<>(Instant.EPOCH);

    public interface Script {
        Ending run(Agent agent, Brief brief, Path directory, Observer observer, Cancellation cancellation);
    }

    public Rig(Sandbox sandbox, int slots, Script script) {
        this(sandbox, Wiring.VENDORS, slots, script);
    }

    public Rig(Sandbox sandbox, List<Vendor> vendors, int slots, Script script) {
        Environment real = sandbox.environment();
        Environment environment = new Environment(
                real.variables(),
                real.workingDirectory(),
                ((InstantSource) () -> now).withZone(ZoneOffset.UTC),
                steady::get);
        bridge = new Bridge(environment, new Vendors(vendors), () -> slots, processes -> {
            sandbox.closeAfterTest(processes);
            return (agent, brief, directory, observer, cancellation) -> {
                started.add(brief.brief());
                return script.run(agent, brief.brief(), directory, observer, cancellation);
            };
        });
    }

    /** A rig whose agents all answer at once. */
    public Rig(Sandbox sandbox) {
        this(sandbox, 1, (agent, brief, directory, observer, cancellation) -> ok());
    }

    public static JobRequestBuilder request(String task) {
        return JobRequest.builder("test", "cursor", task);
    }

    public static Ending ok() {
        return Ending.builder(Status.OK).answer("done").build();
    }

    public void letPass(Duration time) {
        steady.updateAndGet(instant -> instant.plus(time));
    }

    public Job submit(JobRequestBuilder request) {
        return bridge.submit(request.build(), Observer.NONE);
    }

    /** Applies a held result, and returns how that ended. */
    public Ending apply(String jobId, ApplyRequest request) throws InterruptedException {
        return bridge.heldResults()
                .apply(bridge.job(jobId).current(), request, null, Observer.NONE)
                .await()
                .ending();
    }

    public List<String> startedTasks() {
        return started.stream().map(Brief::task).toList();
    }

    public List<String> startedTargets() {
        return started.stream().map(brief -> brief.target().toString()).toList();
    }
}
