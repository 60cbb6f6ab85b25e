package dev.agentbridge.core.run;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Recovery;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The core around a {@link JobRunner}, with a clock that the test sets and scripted agents in place of processes. */
final class Rig {
    final List<Brief> started = new CopyOnWriteArrayList<>();
    final JobQueue queue;
    final SessionStore sessions;
    volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");

    private final JobRunner runner;

    interface Script {
        Ending run(Agent agent, Brief brief, Path directory, Observer observer, Cancellation cancellation);
    }

    Rig(Sandbox sandbox, int slots, Script script) {
        Environment environment = sandbox.environment();
        Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
        Settings settings = new Settings(environment);
        ProcessRunner processes = new ProcessRunner(environment);
        Agents agents = new Agents(new Vendors(Wiring.VENDORS), environment, processes);
        Workspaces workspaces = new Workspaces(environment, processes);
        JobStore store = new JobStore(sandbox.state());
        Jobs jobs = new Jobs(
                store, new Recovery(store), Redaction.KEYS_ONLY, new CallLog(settings::logFile), clock, workspaces);
        sessions = new SessionStore(sandbox.state());
        queue = new JobQueue(() -> slots);
        Policy policy = new Policy(
                settings,
                new DepthGuard(environment),
                agents.vendors().rulesFiles(environment),
                agents,
                new Directories(settings),
                sessions,
                new ContinuationPrompts(jobs, store, workspaces),
                new Disclosures(environment, agents, Redaction.KEYS_ONLY));
        runner = new JobRunner(
                jobs,
                policy,
                new JobLocks(queue, settings, sessions, workspaces),
                new Quotas(new LimitStore(sandbox.state()), agents, clock),
                new SessionLedger(sessions, clock),
                (agent, brief, directory, observer, cancellation) -> {
                    started.add(brief.brief());
                    return script.run(agent, brief.brief(), directory, observer, cancellation);
                },
                new Lander(
                        workspaces,
                        new Verifier(
                                environment, processes, new ChildEnvironment(agents.vendors()), policy.disclosures()),
                        queue));
    }

    static BriefBuilder brief(String task) {
        return Brief.builder("test", "cursor", task);
    }

    static Ending ok() {
        return Ending.builder(Status.OK).answer("done").build();
    }

    Job submit(BriefBuilder brief) {
        return runner.submit(runner.policy().admit(brief.build()), Observer.NONE);
    }

    Jobs jobs() {
        return runner.jobs();
    }

    List<String> startedTasks() {
        return started.stream().map(Brief::task).toList();
    }

    List<String> startedTargets() {
        return started.stream().map(brief -> brief.target().toString()).toList();
    }
}
