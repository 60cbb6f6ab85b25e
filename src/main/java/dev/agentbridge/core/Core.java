package dev.agentbridge.core;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.vendor.AgentRunner;
import dev.agentbridge.vendor.Agents;
import dev.agentbridge.vendor.ChildEnvironment;
import dev.agentbridge.vendor.Vendors;
import dev.agentbridge.workspace.Workspaces;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/** The parts that {@link Bridge} fronts, and how they are put together. */
record Core(
        Agents agents,
        Directories directories,
        Policy policy,
        Jobs jobs,
        Delegator delegator,
        SecondOpinion panel,
        Writes writes,
        SessionStore sessionStore,
        Overview overview,
        Logbook log,
        JobRedaction redactions,
        Housekeeping housekeeping,
        ProcessRunner processes) {

    static Core assemble(Environment environment, Vendors vendors, IntSupplier slots) {
        ProcessRunner processes = new ProcessRunner(environment);
        Path state = environment.stateDirectory();
        JobStore jobStore = new JobStore(state);
        SessionStore sessionStore = new SessionStore(state);
        LimitStore limitStore = new LimitStore(state);
        Workspaces workspaces = new Workspaces(environment, processes);
        AgentRunner runner = new AgentRunner(processes, environment);

        Settings settings = new Settings(environment);
        Agents agents = new Agents(vendors, environment, processes);
        RulesFiles rulesFiles = new RulesFiles(environment, agents.names());
        Directories directories = new Directories(settings);
        JobRedaction redactions =
                new JobRedaction(Redaction.KEYS_ONLY.and(environment.variables(), SecretNames::isApiKey));
        Logbook log = new Logbook(settings);

        Recovery recovery = new Recovery(jobStore);
        Jobs jobs = new Jobs(jobStore, recovery, redactions, log);
        SessionLedger sessions = new SessionLedger(sessionStore);
        HandOvers handOvers = new HandOvers(jobs, jobStore, workspaces);
        Policy policy =
                new Policy(settings, new DepthGuard(environment), rulesFiles, agents, directories, sessions, handOvers);

        JobQueue queue = new JobQueue(slots);
        Turns turns = new Turns(settings, sessionStore, workspaces);
        Relay relay = new Relay(agents, runner, policy, sessions, new Quotas(limitStore, agents), handOvers);
        Verifier verifier = new Verifier(environment, processes, new ChildEnvironment(vendors));
        Delegator delegator = new Delegator(agents, policy, jobs, queue, turns, workspaces, relay, verifier);

        return new Core(
                agents,
                directories,
                policy,
                jobs,
                delegator,
                new SecondOpinion(agents, policy, jobs, delegator, workspaces),
                new Writes(jobs, policy, workspaces, redactions, log),
                sessionStore,
                new Overview(settings, rulesFiles, directories, agents, queue, limitStore),
                log,
                redactions,
                new Housekeeping(state, jobStore, recovery, workspaces, runner),
                processes);
    }
}
