package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits a request or refuses it, and decides whether a caller may see, steer, undo or apply a job. */
public final class Policy {
    private static final int MAX_TASK_BYTES = 4 << 20;
    private static final int MAX_MESSAGE_BYTES = 100 * 1024;
    private static final String RAN_IN_SCRATCH =
            "The default directory is / or the home directory, so this ran in an empty scratch directory and saw no project. "
                    + Advice.USE_PROJECT_FOLDER;

    private final Environment environment;
    private final Settings settings;
    private final DepthGuard depthGuard;
    private final RulesFiles rulesFiles;
    private final Agents agents;
    private final Directories directories;
    private final EarlierWorkFinder earlierWork;
    private final Disclosures disclosures;

    public Policy(
            Environment environment,
            RulesFiles rulesFiles,
            Agents agents,
            Directories directories,
            EarlierWorkFinder earlierWork,
            Disclosures disclosures) {
        this.environment = environment;
        this.settings = new Settings(environment);
        this.depthGuard = new DepthGuard(environment);
        this.rulesFiles = rulesFiles;
        this.agents = agents;
        this.directories = directories;
        this.earlierWork = earlierWork;
        this.disclosures = disclosures;
    }

    /** Every door's requests come through here. Nothing is started or logged. */
    public Admission admit(JobRequest asked) {
        return admit(asked, null);
    }

    /** Like {@link #admit(JobRequest)}, but first refuses if the request's agent may not be given this conversation. */
    public Admission admit(JobRequest asked, @Nullable ConversationCollector conversation) {
        Supplier<Admitted> quickChecks = () -> {
            if (conversation != null) {
                Recipient agent =
                        new Recipient(asked.target(), asked.host(), Objects.requireNonNull(asked.directory()));
                disclosures.toAgent(agent).requireAllowed(conversation);
            }
            return checkQuickly(asked);
        };
        return new Admission(asked, quickChecks, this::checkSlowly);
    }

    /**
     * Admits a running job's work for another agent or model, by the rules as they stood when the job arrived. Another
     * model of the same agent stays on the job's account, unless the successor names one.
     */
    public Admission admitSuccessor(Admitted job, Target successor) {
        Brief first = job.brief();
        boolean sameAgent = successor.agent().equals(first.agent());
        Brief brief = sameAgent
                ? first.withAccount(successor.account() == null ? first.account() : null)
                : first.with()
                        .account(null)
                        .sessionId(null)
                        .task(job.request()
                                .alternativeFor(successor)
                                .map(JobRequest.Alternative::task)
                                .orElse(first.task()))
                        .options(first.options().forAnotherAgent())
                        .build();
        return new Admission(
                job.request(),
                () -> job.withBrief(addressed(brief, successor, job.request(), job.rules())),
                this::checkAgentSlowly);
    }

    /**
     * Returns entries of the user's list as they apply to this request. The list is written for all their work, so an
     * account on it gives way to the one that this work belongs to: that of the earlier work, or else the folder's.
     */
    public List<Target> onOwnAccounts(List<Target> list, JobRequest asked) {
        if (list.stream().allMatch(entry -> entry.account() == null)) {
            return list;
        }
        EarlierWork earlier = earlierWork.of(asked);
        return onOwnAccounts(list, earlier, earlierWork.directory(asked, earlier));
    }

    private List<Target> onOwnAccounts(List<Target> list, EarlierWork earlier, Path directory) {
        Map<String, Target> byName = new LinkedHashMap<>();
        for (Target entry : list) {
            Target placed = entry.account() == null
                    ? entry
                    : earlier.accountWith(entry.agent(), agents)
                            .or(() -> agents.accounts().ofFolder(entry.agent(), directory))
                            .map(own -> new Target(entry.agent(), own.name(), entry.model()))
                            .orElse(entry);
            byName.putIfAbsent(placed.toString(), placed);
        }
        return List.copyOf(byName.values());
    }

    /** Returns the account on which a refused request would have run, or empty if the request is too faulty to tell. */
    public Optional<Account> intendedAccount(JobRequest asked) {
        Account ofEarlierWork;
        try {
            ofEarlierWork = earlierWork.of(asked).account(asked, agents).orElse(null);
        } catch (Refusal unknownSessionOrJob) {
            ofEarlierWork = null;
        }
        try {
            Path directory = Objects.requireNonNullElseGet(asked.directory(), () -> directories.resolve(null));
            return Optional.of(
                    agents.of(asked.target(), ofEarlierWork, directory).account());
        } catch (Refusal faulty) {
            return Optional.empty();
        }
    }

    /** Refuses a request for what is wrong whoever gets it, so that the cause isn't reported once for each agent. */
    public void checkForAnyAgent(JobRequest asked) {
        checkAsking("task", asked.task());
        Path directory = earlierWork.directory(asked, earlierWork.of(asked));
        DataRules rules = rulesFor(directory);
        if (asked.access().mayWrite()) {
            checkWrite(rules, directory);
        }
    }

    /** Makes the quick checks in order: the task, where it runs, whether it may write, its files, and who gets it. */
    private Admitted checkQuickly(JobRequest asked) {
        checkAsking("task", asked.task());
        if (asked.verify() != null && !asked.access().mayWrite()) {
            throw new Refusal(
                    "verify runs a shell command, so it needs mode \"write\". Leave it out of a read-only call.");
        }
        EarlierWork earlier = earlierWork.of(asked);
        earlier.continuedJob().ifPresent(job -> checkShowing(job, asked.host()));
        Path directory = earlierWork.directory(asked, earlier);
        DataRules rules = rulesFor(directory);
        if (asked.access().mayWrite()) {
            checkWrite(rules, directory);
        }
        Attachments.Loaded files = Attachments.load(directory, asked.files());
        List<Attachment> attachments = Stream.concat(asked.attachments().stream(), files.orRefuse().stream())
                .toList();
        JobRequest request = completed(asked, directory, earlier, rules, files.notes());

        boolean isolated = request.isolation().usesCopy();
        Brief unaddressed = Brief.builder(request.agent(), request.task(), directory)
                .account(earlier.account(asked, agents).orElse(null))
                .access(request.access())
                .timeout(request.timeout())
                .sessionId(request.sessionId())
                .attachments(attachments)
                .context(earlier.continued()
                        .map(job -> job.context(asked, isolated))
                        .orElse(request.context()))
                .isolated(isolated)
                .confined(new SandboxRule(request, rules.user()).confines())
                .endsEverything(request.tool().equals(JobRequest.SELF_TEST_TOOL))
                .host(request.host())
                .options(request.options())
                .build();
        Brief brief = addressed(unaddressed, request.target(), request, rules);
        String lastingTask =
                earlier.continued().map(job -> job.lastingTask(asked)).orElse(asked.task());
        return new Admitted(
                request.withModel(brief.model()),
                brief,
                earlier.isolatedJob().map(Outcome::jobId).orElse(null),
                disclosures.toAgent(Recipient.of(brief), rules).of(new Gathered.Wording(lastingTask)),
                rules,
                request.mayFallBack()
                        ? onOwnAccounts(rules.user().fallback(), earlier, directory)
                        : request.alternatives().stream()
                                .map(JobRequest.Alternative::target)
                                .toList());
    }

    /** Fills in what the request left open, from the work that it goes on from and from the user's settings. */
    private JobRequest completed(
            JobRequest asked, Path directory, EarlierWork earlier, DataRules rules, List<String> notesOnFiles) {
        String verify = earlier.verify(asked);
        Isolation isolation = earlier.isolation(asked, rules.user());
        if (asked.retries() > 0 && verify == null && !isolation.usesCopy()) {
            throw new Refusal(Refusal.Reason.MISUSE, Advice.ADD_CHECK_OR_COPY.toString());
        }
        List<String> notes = new ArrayList<>(asked.notes());
        notes.addAll(notesOnFiles);
        if (directories.isScratch(directory)) {
            notes.add(RAN_IN_SCRATCH);
        }
        notes.addAll(earlier.notes(asked, isolation));
        return asked.with()
                .model(earlier.model(asked))
                .directory(directory)
                .verify(verify)
                .isolation(isolation)
                .continueFrom(earlier.continuedJob().map(Outcome::jobId).orElse(null))
                .sources(earlier.sources(asked))
                .notes(notes)
                .undoOptional(asked.undoOptional() || rules.user().withoutUndo())
                .build();
    }

    /**
     * Returns the brief for this agent and model, or refuses if the rules forbid them or they can't take it. A brief
     * that has an account already keeps it.
     */
    private Brief addressed(Brief brief, Target target, JobRequest request, DataRules rules) {
        rules.checkAgent(agents.named(target.agent()).name());
        Agent agent = agents.of(target, brief.account(), brief.origin());
        requireHome(agent);
        new SandboxRule(request, rules.user()).checkQuickly(agent);
        String model = rules.withDefaultModel(target).model();
        Brief addressed = brief.with()
                .agent(agent.name())
                .account(agent.account())
                .model(model == null ? null : checkedModel(model))
                .build();
        agents.check(addressed);
        if (!addressed.attachments().isEmpty() || !addressed.context().isEmpty()) {
            disclosures.toAgent(Recipient.of(addressed), rules).requireReadableRules(addressed.attachments());
        }
        return addressed;
    }

    /** A CLI would quietly make a mistyped home, and then report only that it is logged out. */
    private static void requireHome(Agent agent) {
        Account account = agent.account();
        Path home = account.loginFolder();
        if (account.name() != null && home != null && !Files.isDirectory(home)) {
            throw new Refusal("The home of " + account.label() + ", " + home
                    + ", is missing. Correct it in \"accounts\", or create that folder and log in. "
                    + agent.howToLogIn());
        }
    }

    /** Makes the checks that can take seconds: the search for rules files below the directory, the sandboxes of the write and of verify, and data retention. */
    private Admitted checkSlowly(Admitted admitted) {
        Brief brief = admitted.brief();
        DataRules rules = admitted.rules().withBelow(rulesFiles.below(brief.origin()));
        rules.checkAgent(brief.agent());
        if (brief.access().mayWrite()) {
            rules.checkWrite();
        }
        return checkAgentSlowly(admitted.withRules(rules));
    }

    private Admitted checkAgentSlowly(Admitted admitted) {
        Brief brief = admitted.brief();
        Agent agent = agents.of(brief);
        new SandboxRule(admitted.request(), admitted.rules().user()).probe(agent, brief.origin());
        if (admitted.request().verify() != null) {
            Optional<Confinement> unused = new CheckSandbox(agents, agent).required(brief.origin(), brief.confined());
        }
        admitted.rules().checkRetention(agent, brief.model());
        return admitted;
    }

    /** Checks what holds for any text that is sent to any agent. {@code argument} is what a refusal calls the text. */
    public void checkAsking(String argument, String text) {
        depthGuard.check();
        if (text.isBlank()) {
            throw new Refusal(
                    Refusal.Reason.MISUSE,
                    "The " + argument + " is empty. Write the whole task: the other agent sees nothing else.");
        }
        if (text.length() > MAX_TASK_BYTES
                || (text.length() > MAX_TASK_BYTES / 3 && text.getBytes(UTF_8).length > MAX_TASK_BYTES)) {
            throw new Refusal(
                    "The " + argument + " is over the limit of 4 MB. Put the material in a file and name its path.");
        }
    }

    /** True if the user's own settings forbid writes everywhere. */
    public boolean forbidsWrites() {
        return settings.readOnly() || rulesFiles.user().readOnly();
    }

    /** True if the user's own settings or the rules of that directory's repository forbid writes there. */
    public boolean forbidsWrites(Path directory) {
        return rulesFiles.above(directory).stream().anyMatch(Rules::readOnly) || forbidsWrites();
    }

    /** Refuses a delegated agent, which may not decide what becomes of another job's changes. */
    public void checkNotDelegated() {
        depthGuard.check();
    }

    /**
     * Checks an undo, a redo or a message to a write, all of which change files. A repository's rules are ignored here,
     * or a job could set read_only and so block its own undo.
     */
    public void checkWritesEnabled() {
        depthGuard.check();
        checkWrite(new DataRules(rulesFiles.user(), List.of()));
    }

    /** Checks a landing. The result is not in the repository yet and so can't have written its rules, so those count too. */
    public void checkApply(Path directory, List<String> changedPaths) {
        depthGuard.check();
        Path root = Repositories.projectRoot(directory, environment.userHome()).orElse(directory);
        List<Rules> repository = Stream.concat(
                        Stream.of(directory),
                        changedPaths.stream()
                                .map(path -> path.substring(0, path.lastIndexOf('/') + 1))
                                .distinct()
                                .map(folder ->
                                        environment.resolve("./" + folder, root).normalize()))
                .flatMap(Folders::upFrom)
                .distinct()
                .flatMap(folder -> rulesFiles.in(folder).stream())
                .toList();
        checkWrite(new DataRules(rulesFiles.user(), repository));
    }

    /**
     * Returns the note on what is withheld if nothing of the diff would reach that reviewer. Rules that can't be applied
     * refuse its own job, later.
     */
    public Optional<String> ofWhollyWithheld(
            Gathered.Diff diff, Target reviewer, @Nullable String host, Path directory) {
        try {
            return disclosures.toAgent(new Recipient(reviewer, host, directory)).ofWhollyWithheld(diff);
        } catch (Refusal refusal) {
            return Optional.empty();
        }
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return disclosures.mayShow(job, host, Folders.real(settings.workspace()));
    }

    /** The same for any text that came from these folders. */
    public boolean mayShow(List<Path> origins, String host) {
        return disclosures.mayShow(origins, host, Folders.real(settings.workspace()));
    }

    /** Refuses to show a host the job of another repository whose rules keep that host out. */
    public void checkShowing(Outcome job, @Nullable String host) {
        if (!mayShow(job, host)) {
            throw new Refusal("Job " + job.jobId()
                    + " holds text from another repository, whose .agent-bridge.json doesn't allow " + host
                    + ". The user can read it in their own terminal.");
        }
    }

    /** Checks a steering message. It is a new task for the job's agent, so it must pass what a task must. */
    public void checkSteering(Outcome job, String message) {
        checkAsking("message", message);
        job.requireKnown();
        if (message.getBytes(UTF_8).length > MAX_MESSAGE_BYTES) {
            throw new Refusal("The message is over the limit of 100 KB. Put the material in a file and name its path.");
        }
        if (job.appliedJob().isPresent()) {
            throw new Refusal("Job " + job.jobId() + " is an apply, which has no agent to steer.");
        }
        if (job.status() != Status.RUNNING || job.subject().role() == JobRequest.Role.REVIEW) {
            throw new Refusal("Job " + job.jobId()
                    + (job.status() == Status.RUNNING
                            ? " is a second opinion, which can't be steered. Cancel it and ask again."
                            : job.subject().role() == JobRequest.Role.QUEUED
                                    ? " has ended. When its task has too, use `agent-bridge queue reply`."
                                    : " has ended. Continue from it, with the message as the task."));
        }
        if (job.access().mayWrite()) {
            checkWritesEnabled();
        }
    }

    /** If the user's config can't be read, this gives the usual default. Admission then refuses the call, with the cause. */
    public Duration defaultTimeout() {
        try {
            return rulesFiles.user().timeout();
        } catch (Refusal broken) {
            return JobRequest.DEFAULT_TIMEOUT;
        }
    }

    public DataRules rulesFor(Path directory) {
        DataRules rules = new DataRules(rulesFiles.user(), rulesFiles.above(directory));
        if (!directories.isScratch(directory)) {
            rules.checkDirectory(directory);
        }
        return rules;
    }

    private void checkWrite(DataRules rules, Path directory) {
        checkWrite(rules);
        if (directories.isRootOrHome(directory) || directories.isScratch(directory)) {
            throw new Refusal("Write mode is refused in " + directory + ", because /, the home directory and the"
                    + " scratch directory are not projects. " + Advice.USE_PROJECT_FOLDER);
        }
    }

    private void checkWrite(DataRules rules) {
        if (settings.readOnly()) {
            throw new Refusal(
                    "Writing is off: " + Settings.READ_ONLY + " is set. " + Advice.READ_OR_ASK_USER + " unset it.");
        }
        rules.checkWrite();
    }

    private static String checkedModel(String given) {
        return Target.modelId(given)
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.MISUSE,
                        "\"" + Excerpts.oneLine(given, 60)
                                + "\" is not a model id: an id is one short line and doesn't start with \"-\"."
                                + " Take one from the agent's list, or leave it out."));
    }
}
