package dev.agentbridge.core;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRunner;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Attachments;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.EarlierWorkFinder;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.admit.Recipient;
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
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Recovery;
import dev.agentbridge.core.job.StoredJobs;
import dev.agentbridge.core.job.Warnings;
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
import dev.agentbridge.core.run.JobQueue;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.core.run.Lander;
import dev.agentbridge.core.run.SecondOpinion;
import dev.agentbridge.core.run.SessionLedger;
import dev.agentbridge.core.run.Verifier;
import dev.agentbridge.core.run.WorkAreas;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.DiffRequest;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.store.HandOffStore;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.store.OpenWrites;
import dev.agentbridge.store.QueueStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.store.stats.Stats;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The one way from a door into the core. Its constructor puts the core together, and does no I/O. */
public final class Bridge implements AutoCloseable {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    private final Vendors vendors;
    private final Settings settings;
    private final Path stateDirectory;
    private final Clock clock;
    private final ProcessRunner processes;
    private final Agents agents;
    private final RulesFiles rulesFiles;
    private final Redaction redaction;
    private final CallLog log;
    private final SessionStore sessions;
    private final Copies copies;
    private final Jobs jobs;
    private final Directories directories;
    private final Disclosures disclosures;
    private final Policy policy;
    private final Quotas quotas;
    private final AgentChooser chooser;
    private final JobQueue queue;
    private final JobRunner runner;
    private final SecondOpinion secondOpinion;
    private final BackgroundJobs background;
    private final MissedJobs missedJobs;
    private final HandOffs handOffs;
    private final Offers offers;
    private final EarlyOffers earlyOffers;
    private final Subagents subagents;
    private final HeldResults heldResults;
    private final Writes writes;
    private final Housekeeping housekeeping;
    private final Supplier<Backlog> backlogMaker;
    private volatile @Nullable Backlog backlog;

    /** {@code slots} gives the number of agents that this server may run at once. */
    public Bridge(Environment environment, Vendors vendors, IntSupplier slots) {
        this(
                environment,
                vendors,
                slots,
                processes ->
                        (agent, disclosed, directory, observer, cancellation) -> new AgentRunner(processes, environment)
                                .run(agent, disclosed.brief(), directory, observer, cancellation));
    }

    /** A test gives its own way to run an agent, so that no process has to start. */
    Bridge(
            Environment environment,
            Vendors vendors,
            IntSupplier slots,
            Function<ProcessRunner, AttemptRunner.Starter> starter) {
        this.vendors = vendors;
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
        QueueStore queueStore = new QueueStore(stateDirectory);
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

        queue = new JobQueue(slots);
        JobLocks locks = new JobLocks(queue, environment, sessions, workspaces, copies);
        Verifier verifier = new Verifier(environment, processes, new ChildEnvironment(vendors), disclosures, agents);
        Lander lander = new Lander(jobs, workspaces, copies, verifier, policy, disclosures, queue);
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

        // Few commands need the queue, so it is put together only when one asks for it.
        backlogMaker = () -> {
            TaskShells shells = new TaskShells(environment, agents, new ChildEnvironment(vendors));
            TaskRunners runners = new TaskRunners(
                    queueStore, shells, shell -> new Bridge(shell, vendors, slots, starter).taskRunner(queueStore));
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
        };

        writes = new Writes(jobs, workspaces, policy, disclosures, decisions, clock);
        housekeeping = new Housekeeping(environment, jobStore, recovery, workspaces, copies);
    }

    /** Starts clearing up after dead servers, in the background. */
    public void tidy() {
        housekeeping.startIfDue();
    }

    /**
     * Asks the policy about a request, for a door that must know the answer before it submits. Nothing is started or
     * logged.
     */
    public Admission admit(JobRequest request) {
        return chooser.admit(request);
    }

    /** Starts a job and returns at once. A refused request gives a job that has already finished. */
    public Job submit(Admission admission, Observer observer) {
        tidy();
        return runner.submit(admission, observer);
    }

    public Job submit(JobRequest request, Observer observer) {
        return submit(admit(request), observer);
    }

    /**
     * Finds a running job with an equal request whose caller has stopped waiting, so that a repeated call is not paid
     * for twice.
     */
    public Optional<Job> unattended(JobRequest request) {
        return jobs.adopt(request);
    }

    /**
     * Starts a second opinion, whose answer has each reviewer's under its name. An equal one that nobody waits for is
     * joined instead.
     */
    public Job secondOpinion(Review review, Observer observer) {
        return jobs.adopt(review).orElseGet(() -> secondOpinion.submit(review, observer));
    }

    public BackgroundJobs background() {
        return background;
    }

    public synchronized Backlog backlog() {
        Backlog made = Objects.requireNonNullElseGet(backlog, backlogMaker);
        backlog = made;
        return made;
    }

    /** Refuses if the queue is still going to finish this job's work. */
    public void requireNoUnfinishedTask(Outcome job) {
        jobs.requireNoUnfinishedTask(job);
    }

    public HandOffs handOffs() {
        return handOffs;
    }

    public Offers offers() {
        return offers;
    }

    public EarlyOffers earlyOffers() {
        return earlyOffers;
    }

    public Subagents subagents() {
        return subagents;
    }

    /** Returns the hooks of the host whose MCP client has this name, if we install any there. */
    public Optional<HostHooks> hooksOf(String client) {
        return vendors.all().stream()
                .filter(vendor -> vendor.agent() != null && vendor.descriptor().ownsClient(client))
                .findFirst()
                .flatMap(vendor -> Optional.ofNullable(vendor.host())
                        .flatMap(host -> host.hooks(
                                agents.named(vendor.descriptor().name()).cli())));
    }

    /** False if this process runs under an agent that agent-bridge started. */
    public boolean mayDelegate() {
        try {
            policy.checkNotDelegated();
            return true;
        } catch (Refusal secondHop) {
            return false;
        }
    }

    public MissedJobs missedJobs() {
        return missedJobs;
    }

    /** Stores and logs a call that the door itself refused, such as one with bad arguments. */
    public Outcome refuse(String tool, @Nullable String agent, @Nullable Access access, int taskChars, String reason) {
        JobRequest request = JobRequest.builder(tool, agent == null ? "" : agent, "")
                .access(access == null ? Access.READ : access)
                .build();
        return jobs.refuse(request, taskChars, new Refusal(reason)).current();
    }

    /**
     * Finds any server's job by its id, a unique prefix of that, or {@code last}. An unknown one is a {@link Refusal}.
     */
    public Job job(String name) {
        return jobs.named(name, this::here);
    }

    /** Finds a job for a host to read. It refuses a job of another repository whose rules keep that host out. */
    public Job job(String name, @Nullable String host) {
        Job job = job(name);
        policy.checkShowing(job.current(), host);
        return job;
    }

    /** Finds the newest job in the workspace around this directory. If there is none, that is a {@link Refusal}. */
    public Job lastJobIn(Path directory) {
        return jobs.named("last", () -> directory);
    }

    /** Like {@link #job(String, String)}, for something to be done with its changes. An apply stands for the job that it lands. */
    public Outcome jobWithChanges(String name, @Nullable String host) {
        Outcome job = jobs.withChanges(name, this::here);
        policy.checkShowing(job, host);
        return job;
    }

    /** True if this word is {@code last} or has the form of a job's id, so that it can mean nothing else. */
    public boolean isJobName(String word) {
        return JobStore.isId(word) || word.equals("last");
    }

    public boolean beginsAJobId(String word) {
        return jobs.beginsAnId(word);
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return policy.mayShow(job, host);
    }

    /**
     * Returns the job as this host may see it. Its patch and its check's output were cleaned for whoever asked for the
     * job, and more may be denied to another host.
     */
    public Outcome asShownTo(@Nullable String host, Outcome job) {
        return job.directory() == null
                        || host == null
                        || host.equals(job.subject().host())
                ? job
                : disclosures.toCaller(job, host).of(job);
    }

    /** Stops the job's present attempt, and has a new one go on with the message. Returns once the job has taken it. */
    public void steer(Job job, String message) {
        policy.checkSteering(job.current(), message);
        try {
            jobs.steer(job, message);
        } catch (IOException | InterruptedException e) {
            throw new Refusal("The message could not be passed to job " + job.id() + ": " + e + ".");
        }
    }

    /** Returns the job's stored task, which a refused job doesn't have. */
    public Optional<String> task(String jobId) {
        return jobs.task(jobId);
    }

    public Duration defaultTimeout() {
        return policy.defaultTimeout();
    }

    public List<String> steps(String jobId) {
        return jobs.steps(jobId);
    }

    /** Returns a page of the job's patch, or empty while the patch is still being made. */
    public Optional<Page> diff(Outcome job, DiffRequest request, @Nullable String host) {
        return writes.diff(job, request, host, redaction);
    }

    /**
     * Writes the exact patch, with nothing withheld. A host is refused a patch that holds anything it may not see.
     *
     * @param applicable true to include binary files' bytes, for {@code git apply}
     */
    public void writeDiff(Outcome job, boolean applicable, @Nullable String host, OutputStream out) throws IOException {
        if (host != null) {
            writes.requireNothingWithheld(job, host);
        }
        writes.writeDiff(job, applicable, out);
    }

    /** Undoes or redoes a write. Cancelling ends the wait for another writer, but never the restoring itself. */
    public WorkspaceReport undo(UndoRequest request, Cancellation cancellation) {
        return writes.undo(request, () -> Objects.requireNonNullElseGet(request.typedIn(), this::here), cancellation);
    }

    public HeldResults heldResults() {
        return heldResults;
    }

    public List<CopyUse> copies() {
        return copies.use();
    }

    /** Lists jobs newest first, without the answers of finished ones. */
    public List<Outcome> recentJobs(int most) {
        return jobs.recent().limit(most).toList();
    }

    /** Like {@link #recentJobs}, but only the jobs of the workspace around the default directory. */
    public List<Outcome> recentJobsHere(int most) {
        return jobs.in(here()).limit(most).toList();
    }

    public List<Job> runningJobs() {
        return jobs.running();
    }

    public List<Session> recentSessions(int most) {
        return sessions.newest(most);
    }

    public Optional<Session> session(String id) {
        return sessions.find(id);
    }

    public void forgetSession(String id) {
        new Warnings().attempt("forget the session", () -> sessions.delete(id));
    }

    public Vendors vendors() {
        return vendors;
    }

    /** Reads which agents the user has, and which of them they let take work. Faulty settings are a {@link Refusal}. */
    public UsersPlans usersPlans() {
        return agents.usersPlans();
    }

    /**
     * Returns the agent itself, or the one that {@code auto} means now in the default directory, for a door that must settle
     * on an agent before it has any work. If that is nobody, this throws a {@link Refusal}.
     */
    public Target meantBy(Target named) {
        return named.isAuto() ? chooser.autoForAnyWork(named) : named;
    }

    /** Returns a request whose account came from the user's list, on the account that its folder or session calls for. */
    public JobRequest onOwnAccount(JobRequest request) {
        return request.to(
                policy.onOwnAccounts(List.of(request.target()), request).get(0));
    }

    /** The name of an agent as its users know it. An unknown agent is a {@link Refusal}. */
    public String titleOf(String agent) {
        return agents.named(agent).descriptor().title();
    }

    public ModelList models(Target agent) {
        return onAccount(agent).models();
    }

    /** Like {@link #models}, but also logs the listing as a call of its own. */
    public ModelList listModels(String tool, Target agent) {
        Instant began = clock.instant();
        ModelList list = models(agent);
        LogRow row =
                LogRow.ofListing(tool, agent.agent(), began, Duration.between(began, clock.instant()), list.status());
        new Warnings().attempt("write the log", () -> log.append(row));
        return list;
    }

    /** Checks the installation and login of each agent that users can ask, all at the same time. */
    public List<AgentHealth> health() {
        return agents.health();
    }

    public AgentHealth health(Target agent) {
        return onAccount(agent).health();
    }

    /** Brings the stored caps up to date. It may run a CLI, so it can take seconds. */
    public void refreshCaps(boolean insists) {
        quotas.refreshCaps(insists);
    }

    /** Adds up the log from that moment on, with each plan's last known caps. */
    public Stats stats(Instant since, ZoneId zone) throws IOException {
        Stats stats = Stats.read(settings.logFile(), since, zone);
        quotas.addLastReadings(stats);
        return stats;
    }

    /** An editor's chats, which are kept in a folder that the user may choose. */
    public ChatStore chats(Path folder) {
        return new ChatStore(folder);
    }

    /** The proxy's notes on the writes that its clients are waiting for. */
    public OpenWrites openWrites() {
        return new OpenWrites(stateDirectory.resolve("proxy/open"));
    }

    public Instant now() {
        return clock.instant();
    }

    /** Reports how this server and the plans stand. A broken setting or rules file is a {@link Refusal}. */
    public BridgeState state() {
        Rules user = rulesFiles.user();
        Path directory = resolveDirectory(null);
        return new BridgeState(
                queue.running(),
                queue.waiting(),
                queue.slots(),
                policy.forbidsWrites(directory),
                directory,
                settings.logFile(),
                user.defaultModels(),
                user.fallback(),
                quotas.states(),
                user.paidUsage());
    }

    /**
     * True if writes are forbidden in that directory or, for null, everywhere. A broken setting gives false, so that
     * each write is tried and then refused with the real cause.
     */
    public boolean readOnly(@Nullable Path directory) {
        try {
            return policy.forbidsWrites() || (directory != null && policy.forbidsWrites(Folders.real(directory)));
        } catch (Refusal broken) {
            return false;
        }
    }

    /** The real path of an existing directory, or a {@link Refusal}. Null gives the default directory. */
    public Path resolveDirectory(@Nullable String cwd) {
        return directories.resolve(cwd);
    }

    /** Like {@link #resolveDirectory(String)}, but a relative path starts at {@code base} if there is one. */
    public Path resolveDirectory(String cwd, @Nullable Path base) {
        return directories.resolve(cwd, base);
    }

    /** Loads attachments for a door that skips a bad file, where the core would refuse the whole call. */
    public Attachments.Loaded loadFiles(Path directory, List<String> files) {
        return Attachments.load(directories.existing(directory, "cwd"), files);
    }

    /** Returns the loaded files without those that are withheld from the request's agent, which become problems. */
    public Attachments.Loaded asDisclosed(Attachments.Loaded files, JobRequest request) {
        return files.attachments().isEmpty()
                ? files
                : files.asDisclosedBy(disclosures.toAgent(
                        new Recipient(request.target(), request.host(), Objects.requireNonNull(request.directory()))));
    }

    /** The keys that the core hides, for a door to hide in streamed text. */
    public Redaction redaction() {
        return redaction;
    }

    /** Ends every job as interrupted, and waits a few seconds for their records to be written. */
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

    private TaskRunner taskRunner(QueueStore store) {
        return new TaskRunner(store, chooser, jobs, runner, heldResults, this::close);
    }

    /** A question about a CLI belongs to no folder, so only a name chooses an account for it. */
    private Agent onAccount(Target agent) {
        return agent.account() == null ? agents.named(agent.agent()) : agents.of(agent, null, here());
    }

    private Optional<Account> intendedAccount(JobRequest refused) {
        return policy.intendedAccount(refused);
    }

    private Path here() {
        return resolveDirectory(null);
    }
}
