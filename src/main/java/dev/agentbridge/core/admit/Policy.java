package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.CheckSandbox;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits a request or refuses it. What may be done with the job afterwards is up to {@link JobPermissions}. */
public final class Policy {
    private static final String RAN_IN_SCRATCH =
            "The default directory is / or the home directory, so this ran in an empty scratch directory and saw no project. "
                    + Advice.USE_PROJECT_FOLDER;

    private final DepthGuard depthGuard;
    private final RulesFiles rulesFiles;
    private final Agents agents;
    private final Directories directories;
    private final EarlierWorkFinder earlierWork;
    private final Disclosures disclosures;
    private final WriteRules writes;
    private final OwnAccounts accounts;
    private final JobPermissions permissions;

    public Policy(
            Environment environment,
            RulesFiles rulesFiles,
            Agents agents,
            Directories directories,
            EarlierWorkFinder earlierWork,
            Disclosures disclosures) {

        this.depthGuard = new DepthGuard(environment);
        this.rulesFiles = rulesFiles;
        this.agents = agents;
        this.directories = directories;
        this.earlierWork = earlierWork;
        this.disclosures = disclosures;
        this.writes = new WriteRules(new Settings(environment), rulesFiles, directories);
        this.accounts = new OwnAccounts(agents, directories, earlierWork);
        this.permissions = new JobPermissions(environment, rulesFiles, writes, disclosures);
    }

    public WriteRules writeRules() {
        return writes;
    }

    public OwnAccounts ownAccounts() {
        return accounts;
    }

    public JobPermissions permissions() {
        return permissions;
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

    /** Refuses a request for what is wrong whoever gets it, so that the cause isn't reported once for each agent. */
    public void checkForAnyAgent(JobRequest asked) {
        checkAsking("task", asked.task());
        Path directory = earlierWork.directory(asked, earlierWork.of(asked));
        DataRules rules = rulesFor(directory);
        if (asked.access().mayWrite()) {
            writes.check(rules, directory);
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
        earlier.continuedJob().ifPresent(job -> permissions.checkShowing(job, asked.host()));
        Path directory = earlierWork.directory(asked, earlier);
        DataRules rules = rulesFor(directory);
        if (asked.access().mayWrite()) {
            writes.check(rules, directory);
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
                        ? accounts.putOn(rules.user().fallback(), earlier, directory)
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

    /** Makes the checks that can take seconds: for rules files below the directory, sandboxes and data retention. */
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

    /**
     * If every file of the diff would be withheld from that reviewer, returns the note that says so. Rules that can't
     * be read are ignored here, because the reviewer's own job is refused for them later.
     */
    public Optional<String> ofWhollyWithheld(
            Gathered.Diff diff, Target reviewer, @Nullable String host, Path directory) {
        try {
            return disclosures.toAgent(new Recipient(reviewer, host, directory)).ofWhollyWithheld(diff);
        } catch (Refusal refusal) {
            return Optional.empty();
        }
    }

    /** Checks what holds for any text that is sent to any agent. {@code noun} is what a refusal calls the text. */
    public void checkAsking(String noun, String text) {
        depthGuard.check();
        TaskText.check(noun, text);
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

    private static String checkedModel(String given) {
        return Target.modelId(given)
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.MISUSE,
                        "\"" + Excerpts.oneLine(given, 60)
                                + "\" is not a model id: an id is one short line and doesn't start with \"-\"."
                                + " Take one from the agent's list, or leave it out."));
    }
}
