package dev.agentbridge.core;

import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.EarlierWorkFinder;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.TextSources;
import dev.agentbridge.core.handoff.ConversationFinder;
import dev.agentbridge.core.handoff.ConversationReader;
import dev.agentbridge.core.handoff.EarlyOffers;
import dev.agentbridge.core.handoff.HandOffRequests;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.MissedJobs;
import dev.agentbridge.core.handoff.Offers;
import dev.agentbridge.core.handoff.Subagents;
import dev.agentbridge.core.job.DecisionLog;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Recovery;
import dev.agentbridge.core.job.StoredJobs;
import dev.agentbridge.core.plans.AgentChooser;
import dev.agentbridge.core.plans.Quotas;
import dev.agentbridge.core.plans.Roster;
import dev.agentbridge.core.queue.Backlog;
import dev.agentbridge.core.queue.QueueWorker;
import dev.agentbridge.core.queue.TaskEndings;
import dev.agentbridge.core.queue.TaskIntake;
import dev.agentbridge.core.queue.TaskRunner;
import dev.agentbridge.core.queue.TaskRunners;
import dev.agentbridge.core.queue.TaskShells;
import dev.agentbridge.core.queue.TaskStarter;
import dev.agentbridge.core.queue.WorkerProcess;
import dev.agentbridge.core.run.AttemptRunner;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.core.run.HeldResults;
import dev.agentbridge.core.run.JobLocks;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.core.run.Lander;
import dev.agentbridge.core.run.SecondOpinion;
import dev.agentbridge.core.run.SessionLedger;
import dev.agentbridge.core.run.SlotLine;
import dev.agentbridge.core.run.Verifier;
import dev.agentbridge.core.run.WorkAreas;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.HandOffStore;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Puts the core's services together, and closes them. It does no I/O until one of them is used. */
final class BridgeParts implements AutoCloseable {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    final Vendors vendors;
    final Settings settings;
    final Path stateDirectory;
    final Clock clock;
    final Agents agents;
    final RulesFiles rulesFiles;
    final Redaction redaction;
    final CallLog log;
    final SessionStore sessions;
    final Copies copies;
    final Jobs jobs;
    final Directories directories;
    final Disclosures disclosures;
    final Policy policy;
    final Quotas quotas;
    final AgentChooser chooser;
    final SlotLine line;
    final JobRunner runner;
    final SecondOpinion secondOpinion;
    final BackgroundJobs background;
    final MissedJobs missedJobs;
    final HandOffs handOffs;
    final Offers offers;
    final EarlyOffers earlyOffers;
    final Subagents subagents;
    final HeldResults heldResults;
    final Writes writes;
    final Housekeeping housekeeping;

    private final ProcessRunner processes;
    private final Environment environment;
    private final IntSupplier slots;
    private final Function<ProcessRunner, AttemptRunner.Starter> starter;
    private final QueueStore queueStore;
    private volatile @Nullable Backlog backlog;

    BridgeParts(
            Environment environment,
            Vendors vendors,
            IntSupplier slots,
            Function<ProcessRunner, AttemptRunner.Starter> starter) {
        this.environment = environment;
        this.vendors = vendors;
        this.slots = slots;
        this.starter = starter;
        settings = new Settings(environment);
        stateDirectory = environment.stateDirectory();
        clock = environment.clock();
        processes = new ProcessRunner(environment);
        agents = new Agents(vendors, environment, processes);
        rulesFiles = agents.rulesFiles();
        redaction = Redaction.KEYS_ONLY.and(environment.variables(), SecretNames::isApiKey);
        log = new CallLog(settings::logFile);
        sessions = new SessionStore(stateDirectory);
        JobStore jobStore = new JobStore(stateDirectory);
        queueStore = new QueueStore(stateDirectory);
        Workspaces workspaces = new Workspaces(environment, processes);
        copies = workspaces.copies();

        // From here on, each paragraph builds one package of the core, from the lowest up.
        Recovery recovery = new Recovery(jobStore);
        jobs = new Jobs(
                jobStore,
                new StoredJobs(jobStore, queueStore, recovery, workspaces, clock),
                redaction,
                log,
                workspaces,
                this::intendedAccount,
                environment);

        directories = new Directories(environment);
        disclosures = new Disclosures(environment, agents, rulesFiles, redaction);
        TextSources sources = new TextSources(rulesFiles);
        ContinuationPrompts continuations = new ContinuationPrompts(jobs, workspaces);
        EarlierWorkFinder earlierWork = new EarlierWorkFinder(sessions, jobs, continuations, directories);
        policy = new Policy(environment, rulesFiles, agents, directories, earlierWork, disclosures);

        quotas = new Quotas(agents, environment);
        Roster roster = new Roster(agents, rulesFiles);
        chooser = new AgentChooser(policy, agents, quotas, roster, clock);

        line = new SlotLine(slots);
        JobLocks locks = new JobLocks(line, environment, sessions, workspaces, copies);
        Verifier verifier = new Verifier(environment, processes, new ChildEnvironment(vendors), disclosures, agents);
        Lander lander = new Lander(jobs, workspaces, copies, verifier, policy, disclosures, line);
        DecisionLog decisions = new DecisionLog(jobStore, workspaces, log, clock);
        heldResults = new HeldResults(jobs, copies, lander, policy, disclosures, decisions, clock);
        WorkAreas areas = new WorkAreas(workspaces, disclosures, verifier, lander, agents);
        AttemptRunner attempts = new AttemptRunner(
                agents,
                jobs,
                quotas,
                new SessionLedger(sessions, clock),
                disclosures,
                sources,
                starter.apply(processes));
        runner = new JobRunner(
                jobs, locks, areas, attempts, chooser, quotas, continuations, agents, environment.steadyClock());
        secondOpinion = new SecondOpinion(jobs, policy, directories, agents, roster, chooser, runner, workspaces);
        background = new BackgroundJobs(environment, chooser, runner, jobs, jobStore);

        HandOffStore handOffStore = new HandOffStore(stateDirectory);
        ConversationReader reader = new ConversationReader(vendors, environment, jobStore, redaction);
        ConversationFinder finder = new ConversationFinder(reader, agents, environment, sessions);
        HandOffRequests requests =
                new HandOffRequests(environment, agents, disclosures, sources, workspaces, sessions, handOffStore);
        missedJobs = new MissedJobs(handOffStore, jobs, policy, disclosures);
        handOffs = new HandOffs(
                finder, reader, requests, missedJobs, policy, roster, chooser, jobs, runner, background, clock);
        offers = new Offers(handOffs, missedJobs, roster, chooser, quotas, rulesFiles, agents, clock);
        earlyOffers = new EarlyOffers(reader, roster, chooser, quotas, agents);
        subagents = new Subagents(earlyOffers, reader, disclosures, sources, policy, jobs, environment);

        writes = new Writes(jobs, workspaces, policy, disclosures, decisions, clock);
        housekeeping = new Housekeeping(environment, jobStore, recovery, workspaces, copies);
    }

    /** Few commands need the queue, so it is put together only when one asks for it. */
    synchronized Backlog backlog() {
        Backlog made = Objects.requireNonNullElseGet(backlog, this::newBacklog);
        backlog = made;
        return made;
    }

    @Override
    public void close() {
        Optional.ofNullable(backlog).ifPresent(Backlog::endWork);
        jobs.interruptAll();
        processes.close();
        try {
            jobs.awaitAll(CLOSING_PATIENCE);
            housekeeping.await(CLOSING_PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Backlog newBacklog() {
        TaskShells shells = new TaskShells(environment, agents, new ChildEnvironment(vendors));
        TaskRunners runners = new TaskRunners(
                queueStore, shells, shell -> new BridgeParts(shell, vendors, slots, starter).taskRunner(queueStore));
        QueueWorker worker = new QueueWorker(
                queueStore,
                jobs,
                new TaskStarter(queueStore, runners, rulesFiles, jobs, copies, slots, clock),
                new TaskEndings(queueStore, jobs, copies, clock),
                runners,
                clock);

        return new Backlog(
                queueStore,
                new TaskIntake(queueStore, policy, chooser, jobs, copies, clock),
                shells,
                new WorkerProcess(queueStore, shells, worker, environment),
                policy,
                quotas,
                jobs,
                copies,
                clock);
    }

    /** A queued task runs with the variables of the shell that added it, so each such shell gets a core of its own. */
    private TaskRunner taskRunner(QueueStore store) {
        return new TaskRunner(store, chooser, jobs, runner, heldResults, this::close);
    }

    /** The policy is made after the jobs, which ask it only later, when they log a refusal. */
    private Optional<Account> intendedAccount(JobRequest refused) {
        return policy.ownAccounts().intendedFor(refused);
    }
}
