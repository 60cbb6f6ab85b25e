package dev.agentbridge.core;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRunner;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.HostHooks;
import dev.agentbridge.agents.host.UsersPlans;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.core.admit.Admission;
import dev.agentbridge.core.admit.Attachments;
import dev.agentbridge.core.admit.Recipient;
import dev.agentbridge.core.handoff.EarlyOffers;
import dev.agentbridge.core.handoff.HandOffs;
import dev.agentbridge.core.handoff.MissedJobs;
import dev.agentbridge.core.handoff.Offers;
import dev.agentbridge.core.handoff.Subagents;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.core.job.JobNames;
import dev.agentbridge.core.job.Warnings;
import dev.agentbridge.core.queue.Backlog;
import dev.agentbridge.core.run.AttemptRunner;
import dev.agentbridge.core.run.BackgroundJobs;
import dev.agentbridge.core.run.HeldResults;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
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
import dev.agentbridge.store.ChatStore;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.store.OpenWrites;
import dev.agentbridge.store.stats.Stats;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The one way from a door into the core. Making one does no I/O, so it doesn't slow a server's start. */
public final class Bridge implements AutoCloseable {
    private final BridgeParts parts;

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
        parts = new BridgeParts(environment, vendors, slots, starter);
    }

    /** Starts clearing up after dead servers, in the background. */
    public void tidy() {
        parts.housekeeping.startIfDue();
    }

    /**
     * Asks the policy about a request, for a door that must know the answer before it submits. Nothing is started or
     * logged.
     */
    public Admission admit(JobRequest request) {
        return parts.chooser.admit(request);
    }

    /** Starts a job and returns at once. A refused request gives a job that has already finished. */
    public Job submit(Admission admission, Observer observer) {
        tidy();
        return parts.runner.submit(admission, observer);
    }

    public Job submit(JobRequest request, Observer observer) {
        return submit(admit(request), observer);
    }

    /**
     * Finds a running job with an equal request whose caller has stopped waiting, so that a repeated call is not paid
     * for twice.
     */
    public Optional<Job> unattended(JobRequest request) {
        return parts.jobs.adopt(request);
    }

    /**
     * Starts a second opinion, whose answer has each reviewer's under its name. An equal one that nobody waits for is
     * joined instead.
     */
    public Job secondOpinion(Review review, Observer observer) {
        return parts.jobs.adopt(review).orElseGet(() -> parts.secondOpinion.submit(review, observer));
    }

    public BackgroundJobs background() {
        return parts.background;
    }

    public Backlog backlog() {
        return parts.backlog();
    }

    /** Refuses if the queue is still going to finish this job's work. */
    public void requireNoUnfinishedTask(Outcome job) {
        parts.jobs.requireNoUnfinishedTask(job);
    }

    public HandOffs handOffs() {
        return parts.handOffs;
    }

    public Offers offers() {
        return parts.offers;
    }

    public EarlyOffers earlyOffers() {
        return parts.earlyOffers;
    }

    public Subagents subagents() {
        return parts.subagents;
    }

    /** Returns the hooks of the host whose MCP client has this name, if we install any there. */
    public Optional<HostHooks> hooksOf(String client) {
        return parts.vendors.all().stream()
                .filter(vendor -> vendor.agent() != null && vendor.descriptor().ownsClient(client))
                .findFirst()
                .flatMap(vendor -> Optional.ofNullable(vendor.host())
                        .flatMap(host -> host.hooks(
                                parts.agents.named(vendor.descriptor().name()).cli())));
    }

    /** False if this process runs under an agent that agent-bridge started. */
    public boolean mayDelegate() {
        try {
            parts.policy.permissions().checkNotDelegated();
            return true;
        } catch (Refusal secondHop) {
            return false;
        }
    }

    public MissedJobs missedJobs() {
        return parts.missedJobs;
    }

    /** Stores and logs a call that the door itself refused, such as one with bad arguments. */
    public Outcome refuse(String tool, @Nullable String agent, @Nullable Access access, int taskChars, String reason) {
        JobRequest request = JobRequest.builder(tool, agent == null ? "" : agent, "")
                .access(access == null ? Access.READ : access)
                .build();
        return parts.jobs.refuse(request, taskChars, new Refusal(reason)).current();
    }

    /**
     * Finds any server's job by its id, a unique prefix of that, or {@code last}. An unknown one is a {@link Refusal}.
     */
    public Job job(String name) {
        return parts.jobs.names().find(name, this::here);
    }

    /** Finds a job for a host to read. It refuses a job of another repository whose rules keep that host out. */
    public Job job(String name, @Nullable String host) {
        Job job = job(name);
        parts.policy.permissions().checkShowing(job.current(), host);
        return job;
    }

    /** Finds the newest job in the workspace around this directory. If there is none, that is a {@link Refusal}. */
    public Job lastJobIn(Path directory) {
        return parts.jobs.names().find(JobNames.LAST, () -> directory);
    }

    /**
     * Finds the job whose changes a caller wants to read, undo or land. If the name is that of an apply, this is the
     * job whose result the apply lands. It refuses as {@link #job(String, String)} does.
     */
    public Outcome jobWithChanges(String name, @Nullable String host) {
        Outcome job = parts.jobs.names().withChanges(name, this::here);
        parts.policy.permissions().checkShowing(job, host);
        return job;
    }

    /** True if this word is {@code last} or has the form of a job's id, so that it can mean nothing else. */
    public boolean isJobName(String word) {
        return JobNames.isName(word);
    }

    public boolean beginsAJobId(String word) {
        return parts.jobs.names().beginsAnId(word);
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return parts.policy.permissions().mayShow(job, host);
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
                : parts.disclosures.toCaller(job, host).of(job);
    }

    /** Stops the job's present attempt, and has a new one go on with the message. Returns once the job has taken it. */
    public void steer(Job job, String message) {
        parts.policy.permissions().checkSteering(job.current(), message);
        try {
            parts.jobs.steer(job, message);
        } catch (IOException | InterruptedException e) {
            throw new Refusal("The message could not be passed to job " + job.id() + ": " + e + ".");
        }
    }

    /** Returns the job's stored task, which a refused job doesn't have. */
    public Optional<String> task(String jobId) {
        return parts.jobs.task(jobId);
    }

    public Duration defaultTimeout() {
        return parts.policy.defaultTimeout();
    }

    public List<String> steps(String jobId) {
        return parts.jobs.steps(jobId);
    }

    /** Returns a page of the job's patch, or empty while the patch is still being made. */
    public Optional<Page> diff(Outcome job, DiffRequest request, @Nullable String host) {
        return parts.writes.diff(job, request, host, parts.redaction);
    }

    /**
     * Writes the exact patch, with nothing withheld. A host is refused a patch that holds anything it may not see.
     *
     * @param applicable true to include binary files' bytes, for {@code git apply}
     */
    public void writeDiff(Outcome job, boolean applicable, @Nullable String host, OutputStream out) throws IOException {
        if (host != null) {
            parts.writes.requireNothingWithheld(job, host);
        }
        parts.writes.writeDiff(job, applicable, out);
    }

    /** Undoes or redoes a write. Cancelling ends the wait for another writer, but never the restoring itself. */
    public WorkspaceReport undo(UndoRequest request, Cancellation cancellation) {
        return parts.writes.undo(
                request, () -> Objects.requireNonNullElseGet(request.typedIn(), this::here), cancellation);
    }

    public HeldResults heldResults() {
        return parts.heldResults;
    }

    public List<CopyUse> copies() {
        return parts.copies.use();
    }

    /** Lists jobs newest first, without the answers of finished ones. */
    public List<Outcome> recentJobs(int most) {
        return parts.jobs.recent().limit(most).toList();
    }

    /** Like {@link #recentJobs}, but only the jobs of the workspace around the default directory. */
    public List<Outcome> recentJobsHere(int most) {
        return parts.jobs.in(here()).limit(most).toList();
    }

    public List<Job> runningJobs() {
        return parts.jobs.running();
    }

    public List<Session> recentSessions(int most) {
        return parts.sessions.newest(most);
    }

    public Optional<Session> session(String id) {
        return parts.sessions.find(id);
    }

    public void forgetSession(String id) {
        new Warnings().attempt("forget the session", () -> parts.sessions.delete(id));
    }

    public Vendors vendors() {
        return parts.vendors;
    }

    /** Reads which agents the user has, and which of them they let take work. Faulty settings are a {@link Refusal}. */
    public UsersPlans usersPlans() {
        return parts.agents.usersPlans();
    }

    /**
     * Returns the agent itself, or the one that {@code auto} means now in the default directory, for a door that must settle
     * on an agent before it has any work. If that is nobody, this throws a {@link Refusal}.
     */
    public Target meantBy(Target named) {
        return named.isAuto() ? parts.chooser.autoForAnyWork(named) : named;
    }

    /**
     * For a request whose agent came from the user's list: returns it with the account that its folder or its session
     * calls for, which may not be the one on the list.
     */
    public JobRequest onOwnAccount(JobRequest request) {
        return request.to(parts.policy
                .ownAccounts()
                .putOn(List.of(request.target()), request)
                .get(0));
    }

    /** Returns an agent's name as its users know it. An unknown agent is a {@link Refusal}. */
    public String titleOf(String agent) {
        return parts.agents.named(agent).descriptor().title();
    }

    public ModelList models(Target agent) {
        return onAccount(agent).models();
    }

    /** Like {@link #models}, but also logs the listing as a call of its own. */
    public ModelList listModels(String tool, Target agent) {
        Instant began = parts.clock.instant();
        ModelList list = models(agent);
        LogRow row = LogRow.ofListing(
                tool, agent.agent(), began, Duration.between(began, parts.clock.instant()), list.status());
        new Warnings().attempt("write the log", () -> parts.log.append(row));
        return list;
    }

    /** Checks the installation and login of each agent that users can ask, all at the same time. */
    public List<AgentHealth> health() {
        return parts.agents.health();
    }

    public AgentHealth health(Target agent) {
        return onAccount(agent).health();
    }

    /** Brings the stored caps up to date. It may run a CLI, so it can take seconds. */
    public void refreshCaps(boolean insists) {
        parts.quotas.refreshCaps(insists);
    }

    /** Adds up the log from that moment on, with each plan's last known caps. */
    public Stats stats(Instant since, ZoneId zone) throws IOException {
        Stats stats = Stats.read(parts.settings.logFile(), since, zone);
        parts.quotas.addLastReadings(stats);
        return stats;
    }

    /** Opens the store of an editor's chats, in a folder that the user may choose. */
    public ChatStore chats(Path folder) {
        return new ChatStore(folder);
    }

    /** Opens the proxy's notes on the writes that its clients are waiting for. */
    public OpenWrites openWrites() {
        return new OpenWrites(parts.stateDirectory.resolve("proxy/open"));
    }

    public Instant now() {
        return parts.clock.instant();
    }

    /** Reports how this server and the plans stand. A broken setting or rules file is a {@link Refusal}. */
    public BridgeState state() {
        Rules user = parts.rulesFiles.user();
        Path directory = resolveDirectory(null);
        return new BridgeState(
                parts.line.running(),
                parts.line.waiting(),
                parts.line.slots(),
                parts.policy.writeRules().forbidIn(directory),
                directory,
                parts.settings.logFile(),
                user.defaultModels(),
                user.fallback(),
                parts.quotas.states(),
                user.paidUsage());
    }

    /**
     * True if writes are forbidden in that directory or, for null, everywhere. A broken setting gives false, so that
     * each write is tried and then refused with the real cause.
     */
    public boolean readOnly(@Nullable Path directory) {
        try {
            return parts.policy.writeRules().forbidAll()
                    || (directory != null && parts.policy.writeRules().forbidIn(Folders.real(directory)));
        } catch (Refusal broken) {
            return false;
        }
    }

    /** Returns the real path of a directory, and refuses if there is none. Null means the default directory. */
    public Path resolveDirectory(@Nullable String cwd) {
        return parts.directories.resolve(cwd);
    }

    /** Like {@link #resolveDirectory(String)}, but a relative path starts at {@code base} if there is one. */
    public Path resolveDirectory(String cwd, @Nullable Path base) {
        return parts.directories.resolve(cwd, base);
    }

    /** Loads attachments for a door that skips a bad file, where the core would refuse the whole call. */
    public Attachments.Loaded loadFiles(Path directory, List<String> files) {
        return Attachments.load(parts.directories.existing(directory, "The path"), files);
    }

    /** Returns the loaded files without those that are withheld from the request's agent, which become problems. */
    public Attachments.Loaded asDisclosed(Attachments.Loaded files, JobRequest request) {
        return files.attachments().isEmpty()
                ? files
                : files.asDisclosedBy(parts.disclosures.toAgent(
                        new Recipient(request.target(), request.host(), Objects.requireNonNull(request.directory()))));
    }

    /** Returns what hides keys in the core's own output, so that a door can do the same in streamed text. */
    public Redaction redaction() {
        return parts.redaction;
    }

    /** Ends every job as interrupted, and waits a few seconds for their records to be written. */
    @Override
    public void close() {
        parts.close();
    }

    /**
     * A question about a CLI, such as its list of models, has no folder that could choose an account. So it goes to the
     * account that is named, or else to the login that this process inherited.
     */
    private Agent onAccount(Target agent) {
        return agent.account() == null ? parts.agents.named(agent.agent()) : parts.agents.of(agent, null, here());
    }

    private Path here() {
        return resolveDirectory(null);
    }
}
