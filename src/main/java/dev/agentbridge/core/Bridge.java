package dev.agentbridge.core;

import dev.agentbridge.agents.AgentRunner;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Attachments;
import dev.agentbridge.core.admit.ContinuationPrompts;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.handoff.ConversationFinder;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.MissedJobs;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.Recovery;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.run.JobLocks;
import dev.agentbridge.core.run.JobQueue;
import dev.agentbridge.core.run.JobRunner;
import dev.agentbridge.core.run.Lander;
import dev.agentbridge.core.run.Quotas;
import dev.agentbridge.core.run.SecondOpinion;
import dev.agentbridge.core.run.SessionLedger;
import dev.agentbridge.core.run.Verifier;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.DiffRequest;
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
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.secret.SecretNames;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.HandOffStore;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The core as the doors see it. Building one does no I/O. */
public final class Bridge implements AutoCloseable {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    private final Environment environment;
    private final Clock clock;
    private final ProcessRunner processes;
    private final Agents agents;
    private final Redaction redaction;
    private final CallLog log;
    private final Workspaces workspaces;
    private final Jobs jobs;
    private final Policy policy;
    private final JobQueue queue;
    private final JobRunner runner;
    private final Writes writes;
    private final Housekeeping housekeeping;

    /** {@code slots} gives the number of agents that this server may run at once. */
    public Bridge(Environment environment, Vendors vendors, IntSupplier slots) {
        Settings settings = new Settings(environment);
        JobStore jobStore = new JobStore(environment.stateDirectory());
        SessionStore sessions = new SessionStore(environment.stateDirectory());
        Recovery recovery = new Recovery(jobStore);
        this.environment = environment;
        clock = environment.clock();
        processes = new ProcessRunner(environment);
        agents = new Agents(vendors, environment, processes);
        redaction = Redaction.KEYS_ONLY.and(environment.variables(), SecretNames::isApiKey);
        log = new CallLog(settings::logFile);
        workspaces = new Workspaces(environment, processes);
        jobs = new Jobs(jobStore, recovery, redaction, log, clock, workspaces);
        Disclosures disclosures = new Disclosures(environment, agents, redaction);
        policy = new Policy(
                settings,
                new DepthGuard(environment),
                vendors.rulesFiles(environment),
                agents,
                new Directories(settings),
                sessions,
                new ContinuationPrompts(jobs, jobStore, workspaces),
                disclosures);
        queue = new JobQueue(slots);
        Lander lander = new Lander(
                workspaces, new Verifier(environment, processes, new ChildEnvironment(vendors), disclosures), queue);
        runner = new JobRunner(
                jobs,
                policy,
                new JobLocks(queue, settings, sessions, workspaces),
                new Quotas(new LimitStore(environment.stateDirectory()), agents, clock),
                new SessionLedger(sessions, clock),
                (agent, disclosed, directory, observer, cancellation) -> new AgentRunner(processes, environment)
                        .run(agent, disclosed.brief(), directory, observer, cancellation),
                lander);
        writes = new Writes(jobs, jobStore, workspaces, policy, lander, log, clock);
        housekeeping = new Housekeeping(environment, jobStore, recovery, workspaces);
    }

    /** Starts clearing up after dead servers, in the background. */
    public void tidy() {
        housekeeping.startIfDue();
    }

    /** For a door that must know the answer before it submits. Nothing is started or logged. */
    public Admission admit(Brief brief) {
        return policy.admit(brief);
    }

    /** Returns at once. A refusal is a job that has already finished. */
    public Job submit(Admission admission, Observer observer) {
        tidy();
        return runner.submit(admission, observer);
    }

    public Job submit(Brief brief, Observer observer) {
        return submit(admit(brief), observer);
    }

    /** A running job with an equal brief, whose caller has stopped waiting for it. */
    public Optional<Job> unattended(Brief brief) {
        return jobs.adopt(brief);
    }

    /** The job's answer holds each reviewer's under its name. An equal, unattended review is joined, not repeated. */
    public Job secondOpinion(Review review, Observer observer) {
        return jobs.adopt(review)
                .orElseGet(() -> new SecondOpinion(jobs, policy, runner, workspaces).submit(review, observer));
    }

    public HandOffs handOffs() {
        HandOffStore store = new HandOffStore(environment.stateDirectory());
        return new HandOffs(
                new ConversationFinder(
                        vendors(),
                        environment,
                        policy.sessions(),
                        new JobStore(environment.stateDirectory()),
                        redaction),
                runner,
                store,
                new MissedJobs(store, jobs, policy));
    }

    /** Notes a limit that a host met in its own conversation. */
    public void rememberLimit(String agent, Instant resetsAt) {
        runner.quotas().remember(new Target(agent, null), resetsAt, new Warnings());
    }

    /** Records a call that the door itself turned down. */
    public Outcome refuse(String tool, @Nullable String agent, @Nullable Access access, int taskChars, String reason) {
        Brief brief = Brief.builder(tool, agent == null ? "" : agent, "")
                .access(access == null ? Access.READ : access)
                .build();
        return jobs.refuse(brief, taskChars, new Refusal(reason)).current();
    }

    /** Any server's job, by its id, a unique prefix or {@code last}. An unknown one is a {@link Refusal}. */
    public Job job(String name) {
        return jobs.named(name, this::here);
    }

    /** The same for a host, which is refused a job of another repository whose rules keep it out. */
    public Job job(String name, @Nullable String host) {
        Job job = job(name);
        policy.checkShowing(job.current(), host);
        return job;
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return policy.mayShow(job, host);
    }

    /** A job's patch and its check's output were stored for whoever asked, and another host may be denied more. */
    public Outcome asShownTo(@Nullable String host, Outcome job) {
        return job.directory() == null
                        || host == null
                        || host.equals(job.subject().host())
                ? job
                : policy.disclosures().toCaller(job, host).of(job);
    }

    /** Stops the job's present run, which goes on with the message. Returns once the job has taken it. */
    public void steer(Job job, String message) {
        policy.checkSteering(job.current(), message);
        try {
            jobs.steer(job, message);
        } catch (IOException | InterruptedException e) {
            throw new Refusal("The message could not be passed to job " + job.id() + ": " + e + ".");
        }
    }

    /** Empty for a job that was refused. */
    public Optional<String> task(String jobId) {
        return jobs.task(jobId);
    }

    public Duration defaultTimeout() {
        return policy.defaultTimeout();
    }

    public List<String> steps(String jobId) {
        return jobs.steps(jobId);
    }

    /** Empty while the patch is still being made. */
    public Optional<Page> diff(Outcome job, DiffRequest request, @Nullable String host) {
        return writes.diff(job, request, host, redaction);
    }

    /**
     * The exact patch, with nothing withheld. A host is refused one that holds what it may not see.
     *
     * @param applicable includes binary files' bytes
     */
    public void writeDiff(Outcome job, boolean applicable, @Nullable String host, OutputStream out) throws IOException {
        if (host != null) {
            writes.requireNothingWithheld(job, host);
        }
        writes.writeDiff(job, applicable, out);
    }

    /** Also redoes. The cancellation ends a wait for the workspace's writer, never the restoring itself. */
    public WorkspaceReport undo(UndoRequest request, Cancellation cancellation) {
        return writes.undo(request, () -> Objects.requireNonNullElseGet(request.typedIn(), this::here), cancellation);
    }

    /** Lands what an isolated job holds. The cancellation ends a wait or a check, never the landing itself. */
    public WorkspaceReport apply(Job job, Consumer<String> progress, Cancellation cancellation) {
        WorkspaceReport report = writes.apply(job.current(), progress, cancellation);
        return report.withMessage(redaction.hide(report.message()));
    }

    public WorkspaceReport discard(Job job) {
        return writes.discard(job.current());
    }

    public List<CopyUse> copies() {
        return workspaces.copies().use();
    }

    /** Newest first, and without the answers of finished jobs. */
    public List<Outcome> recentJobs(int most) {
        return jobs.recent().limit(most).toList();
    }

    /** The same for this workspace alone. */
    public List<Outcome> recentJobsHere(int most) {
        return jobs.in(here()).limit(most).toList();
    }

    public List<Job> runningJobs() {
        return jobs.running();
    }

    public List<Session> recentSessions(int most) {
        return policy.sessions().newest(most);
    }

    public Optional<Session> session(String id) {
        return policy.sessions().find(id);
    }

    public void forgetSession(String id) {
        new Warnings().attempt("forget the session", () -> policy.sessions().delete(id));
    }

    public Vendors vendors() {
        return agents.vendors();
    }

    public ModelList models(String agent) {
        return agents.named(agent).models();
    }

    /** The same as {@link #models}, as a call of its own in the log. */
    public ModelList listModels(String tool, String agent) {
        Instant began = clock.instant();
        ModelList list = models(agent);
        LogRow row = LogRow.ofListing(tool, agent, began, Duration.between(began, clock.instant()), list.status());
        new Warnings().attempt("write the log", () -> log.append(row));
        return list;
    }

    /** The askable agents, probed side by side. */
    public List<AgentHealth> health() {
        return agents.health();
    }

    public AgentHealth health(String agent) {
        return agents.named(agent).health();
    }

    /** Brings the stored caps up to date. It may run a CLI, so it can take seconds. */
    public void refreshCaps() {
        runner.quotas().refreshCaps();
    }

    /** What is stored about the plan of the login that this agent runs on. */
    public LimitStore limitsOf(String agent) {
        return runner.quotas().storeOf(agent);
    }

    public Instant now() {
        return clock.instant();
    }

    /** A broken setting or rules file is a {@link Refusal}. */
    public BridgeState state() {
        Rules user = policy.rulesFiles().user();
        Path directory = resolveDirectory(null);
        return new BridgeState(
                queue.running(),
                queue.waiting(),
                queue.slots(),
                policy.forbidsWrites(directory),
                directory,
                policy.settings().logFile(),
                user.defaultModels(),
                user.fallback(),
                runner.quotas().active(),
                runner.quotas().caps(),
                runner.quotas().unusualLogins(),
                user.paidUsage());
    }

    /** There or, for null, everywhere. A broken setting reads as no, and refuses each write with its cause. */
    public boolean readOnly(@Nullable Path directory) {
        try {
            return policy.forbidsWrites() || (directory != null && policy.forbidsWrites(Folders.real(directory)));
        } catch (Refusal broken) {
            return false;
        }
    }

    /** The real path of an existing directory, or a {@link Refusal}. Null gives the default directory. */
    public Path resolveDirectory(@Nullable String cwd) {
        return policy.directories().resolve(cwd);
    }

    /** For a door that skips a bad file where the core would refuse the call. */
    public Attachments.Loaded loadFiles(Path directory, List<String> files) {
        return Attachments.load(policy.directories().existing(directory, "cwd"), files);
    }

    /** Which of those files the brief's agent will get. */
    public Attachments.Loaded asDisclosed(Attachments.Loaded files, Brief brief) {
        return files.attachments().isEmpty()
                ? files
                : files.asDisclosedBy(policy.disclosures().toAgent(brief));
    }

    /** The keys that the core hides, for a door to hide in streamed text. */
    public Redaction redaction() {
        return redaction;
    }

    /** Ends every job as interrupted, and waits briefly for their records. */
    @Override
    public void close() {
        jobs.interruptAll();
        processes.close();
        try {
            jobs.awaitAll(CLOSING_PATIENCE);
            housekeeping.await(CLOSING_PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Path here() {
        return resolveDirectory(null);
    }
}
