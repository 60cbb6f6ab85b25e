package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.DepthGuard;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits a brief or refuses it. Every door's briefs come through here. */
public record Policy(
        Settings settings,
        DepthGuard depthGuard,
        RulesFiles rulesFiles,
        Agents agents,
        Directories directories,
        SessionStore sessions,
        ContinuationPrompts continuations,
        Disclosures disclosures) {
    private static final int MAX_TASK_BYTES = 4 << 20;
    private static final int MAX_MESSAGE_BYTES = 100 * 1024;

    private static final String RAN_IN_SCRATCH =
            "No cwd was given and the default directory is / or the home directory,"
                    + " so this ran in an empty scratch directory and saw no project. Pass cwd.";

    public Admission admit(Brief asked) {
        return admit(asked, true, List.of());
    }

    /** For an answer that must come from the agent that was asked. */
    public Admission admitWithoutFallback(Brief asked) {
        return admitWithoutFallback(asked, List.of());
    }

    /** The same, with notes for the receipt. */
    public Admission admitWithoutFallback(Brief asked, List<String> notes) {
        return admit(asked, false, notes);
    }

    private Admission admit(Brief asked, boolean mayFallBack, List<String> notes) {
        return new Admission(asked, () -> complete(asked, mayFallBack, notes), this::checkSlowly);
    }

    private Admitted checkSlowly(Admitted admitted) {
        Brief brief = admitted.brief();
        DataRules rules = admitted.rules().withBelow(rulesFiles.below(brief.origin()));
        rules.checkAgent(brief.agent());
        if (brief.access().mayWrite()) {
            rules.checkWrite();
        }
        rules.checkRetention(agents.named(brief.agent()), brief.model());
        return new Admitted(brief, admitted.lastingTask(), rules, admitted.fallback(), admitted.notes());
    }

    /** Every quick check, in order: the task, where it runs, whether it may write, its files, and who gets it. */
    private Admitted complete(Brief asked, boolean mayFallBack, List<String> earlierNotes) {
        checkAsking("task", asked.task());
        if (asked.verify() != null && !asked.access().mayWrite()) {
            throw new Refusal("verify runs a shell command, so it needs mode \"write\". Leave it out of a plan call.");
        }

        Optional<Session> session = Optional.ofNullable(asked.sessionId()).map(id -> session(id, asked.agent()));
        Optional<ContinuationPrompts.Earlier> earlier = Optional.ofNullable(asked.continueFrom())
                .map(id -> continuations.earlier(
                        id, () -> Objects.requireNonNullElseGet(asked.directory(), () -> directories.resolve(null))));
        earlier.ifPresent(job -> checkShowing(job.job(), asked.host()));
        Path directory = directory(asked, session, earlier);
        DataRules rules = rulesFor(directory);
        if (asked.access().mayWrite()) {
            checkWrite(rules, directory);
        }

        Attachments.Loaded files = Attachments.load(directory, asked.files());
        List<Attachment> attachments = Stream.concat(asked.attachments().stream(), files.orRefuse().stream())
                .toList();
        List<String> notes = new ArrayList<>(earlierNotes);
        notes.addAll(files.notes());
        if (directories.isScratch(directory)) {
            notes.add(RAN_IN_SCRATCH);
        }

        String lastingTask = earlier.map(job -> job.lastingTask(asked.task())).orElse(asked.task());
        String model = asked.model() != null
                ? asked.model()
                : session.map(Session::requestedModel).orElse(null);

        Optional<Outcome> follows = earlier.map(ContinuationPrompts.Earlier::job)
                .or(() -> session.map(Session::isolatedJob).flatMap(continuations::ifKept))
                .filter(job -> job.subject().isolation().usesCopy());
        Optional<Outcome> held = follows.filter(job -> job.standing().canApply());
        Optional<Outcome> unfinished =
                earlier.map(ContinuationPrompts.Earlier::job).or(() -> held);
        String verify =
                unfinished.isPresent() ? ContinuationPrompts.verifyAfter(unfinished.get(), asked) : asked.verify();
        Isolation isolation = isolation(asked, follows, rules.user());
        if (asked.retries() > 0 && verify == null && !isolation.usesCopy()) {
            throw new Refusal(
                    "retries sends a failed check or a conflict back to the agent, so it needs a write with verify or isolate.");
        }
        if (!isolation.usesCopy() && held.isPresent()) {
            notes.add("This job ran in the workspace itself, without the result that job "
                    + held.get().jobId() + " holds.");
        }
        if (!asked.access().mayWrite()
                && earlier.filter(job -> job.job().access().mayWrite()).isPresent()) {
            notes.add(
                    "The job that this continues was a write, but this one ran in plan mode, so nothing was changed.");
        }
        Brief filled = asked.withVerify(verify)
                .withContinueFrom(earlier.map(job -> job.job().jobId()).orElse(null))
                .withTitle(Objects.requireNonNullElse(asked.title(), asked.task()))
                .withDirectory(directory)
                .withIsolation(isolation)
                .withFollows(follows.map(Outcome::jobId).orElse(null))
                .withContext(
                        earlier.map(job -> job.context(isolation.usesCopy())).orElse(asked.context()))
                .withSources(Stream.of(
                                asked.sources(),
                                earlier.map(job -> job.job().subject().sources())
                                        .orElse(List.of()),
                                session.map(Session::sources).orElse(List.of()))
                        .flatMap(List::stream)
                        .distinct()
                        .toList())
                .withAttachments(attachments);
        Brief brief = forTarget(filled, new Target(asked.agent(), model), rules);
        String storedTask = disclosures.toAgent(brief, rules).of(new Gathered.Wording(lastingTask));
        return new Admitted(brief, storedTask, rules, mayFallBack ? rules.user().fallback() : List.of(), notes);
    }

    /** Points the brief at an agent and model that the rules allow and that can take it. */
    public Brief forTarget(Brief brief, Target target, DataRules rules) {
        Agent agent = agents.named(target.agent());
        rules.checkAgent(agent.name());
        String model = modelOrDefault(target.model(), agent.name(), rules);
        Brief pointed = brief.withAgent(agent.name()).withModel(model == null ? null : checkedModel(model));
        agents.check(pointed);
        if (!pointed.attachments().isEmpty() || !pointed.context().isEmpty()) {
            disclosures.toAgent(pointed, rules).requireReadableRules(pointed.attachments());
        }
        return pointed;
    }

    /** What holds for any question to any agent. */
    public void checkAsking(String argument, String text) {
        depthGuard.check();
        if (text.isBlank()) {
            throw new Refusal(argument + " is empty. Write the whole brief: the other agent sees nothing else.");
        }
        if (text.length() > MAX_TASK_BYTES
                || (text.length() > MAX_TASK_BYTES / 3 && text.getBytes(UTF_8).length > MAX_TASK_BYTES)) {
            throw new Refusal(argument + " is over the limit of 4 MB. Put the material in a file and name its path.");
        }
    }

    /** Whether the user's own settings forbid writes. */
    public boolean forbidsWrites() {
        return settings.readOnly() || rulesFiles.user().readOnly();
    }

    /** The same, with the rules of that directory's repository. */
    public boolean forbidsWrites(Path directory) {
        return rulesFiles.above(directory).stream().anyMatch(Rules::readOnly) || forbidsWrites();
    }

    /** An undo writes files, so the same rules apply. */
    public void checkWritesEnabled() {
        depthGuard.check();
        checkWrite(new DataRules(rulesFiles.user(), List.of()));
    }

    /**
     * A held result has not reached the repository yet, so unlike an undo it can't have written the rules there, and
     * they bind it.
     */
    public void checkApply(Path directory, List<String> changedPaths) {
        depthGuard.check();
        Path root = Repositories.projectRoot(directory, settings.environment().userHome())
                .orElse(directory);
        List<Rules> repository = Stream.concat(
                        Stream.of(directory),
                        changedPaths.stream()
                                .map(path -> path.substring(0, path.lastIndexOf('/') + 1))
                                .distinct()
                                .map(folder -> settings.environment()
                                        .resolve("./" + folder, root)
                                        .normalize()))
                .flatMap(Folders::upFrom)
                .distinct()
                .flatMap(folder -> rulesFiles.in(folder).stream())
                .toList();
        checkWrite(new DataRules(rulesFiles.user(), repository));
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return disclosures.mayShow(job, host, Folders.real(settings.workspace()));
    }

    /** Refuses a host the job of another repository whose rules keep that host out. */
    public void checkShowing(Outcome job, @Nullable String host) {
        if (!mayShow(job, host)) {
            throw new Refusal("Job " + job.jobId()
                    + " holds text from another repository, whose .agent-bridge.json doesn't allow " + host
                    + ". The user can read it in their own terminal.");
        }
    }

    /** A message is a task for the job's agent, with all that the job may do. */
    public void checkSteering(Outcome job, String message) {
        checkAsking("message", message);
        if (message.getBytes(UTF_8).length > MAX_MESSAGE_BYTES) {
            throw new Refusal("The message is over the limit of 100 KB. Put the material in a file and name its path.");
        }
        if (job.status() != Status.RUNNING || job.subject().role() == Brief.Role.REVIEW) {
            throw new Refusal("Job " + job.jobId()
                    + (job.status() == Status.RUNNING
                            ? " is a second opinion, which can't be steered. Cancel it and ask again."
                            : " has ended. Continue from it, with the message as the task."));
        }
        if (job.access().mayWrite()) {
            checkWritesEnabled();
        }
    }

    /** A broken rules file gives the usual default, and refuses the call with its cause. */
    public Duration defaultTimeout() {
        try {
            return rulesFiles.user().timeout();
        } catch (Refusal broken) {
            return Brief.DEFAULT_TIMEOUT;
        }
    }

    public DataRules rulesFor(Path directory) {
        DataRules rules = new DataRules(rulesFiles.user(), rulesFiles.above(directory));
        if (!directories.isScratch(directory)) {
            rules.checkDirectory(directory);
        }
        return rules;
    }

    /** Where a read-only call runs when nothing ties it to a directory. */
    public Path readingDirectory(@Nullable Path asked) {
        if (asked != null) {
            return directories.existing(asked, "cwd");
        }
        Path usual = directories.resolve(null);
        return directories.isRootOrHome(usual) ? directories.scratch() : usual;
    }

    /** A write goes on as the isolated job that it follows began, or it would lack what that job holds. */
    private static Isolation isolation(Brief asked, Optional<Outcome> follows, Rules user) {
        if (!asked.access().mayWrite()) {
            if (asked.isolation().usesCopy()) {
                throw new Refusal(
                        "isolate and hold are for mode \"write\". A plan call changes nothing, so leave them out.");
            }
            return Isolation.NONE;
        }
        return asked.isolation() != Isolation.USUAL
                ? asked.isolation()
                : follows.map(job -> job.subject().isolation())
                        .orElse(user.isolate() ? Isolation.LAND : Isolation.NONE);
    }

    /** A CLI may silently start afresh for an id that it doesn't know, so only ours are passed on. */
    private Session session(String id, String agent) {
        Session session = sessions.find(id).orElse(null);
        if (session == null) {
            throw new Refusal("session_id \"" + Excerpts.oneLine(id, 80) + "\" is not a session that agent-bridge"
                    + " started. Use the id from a receipt, or leave it out to start afresh.");
        }
        if (!session.agent().equals(agent)) {
            throw new Refusal("session_id \"" + id + "\" is a conversation with " + session.agent() + ", not " + agent
                    + ". Use continue_from to move work between agents.");
        }
        return session;
    }

    private Path directory(Brief asked, Optional<Session> session, Optional<ContinuationPrompts.Earlier> earlier) {
        Path named = asked.directory();
        Path chosen = named == null ? null : directories.existing(named, "cwd");
        if (session.isPresent()) {
            chosen = tiedTo(session.get().directory(), chosen, "session_id");
        }
        if (earlier.isPresent()) {
            chosen = tiedTo(earlier.get().directory(), chosen, "continue_from");
        }
        if (chosen != null) {
            return chosen;
        }
        return asked.access().mayWrite() ? directories.resolve(null) : readingDirectory(null);
    }

    private Path tiedTo(Path own, @Nullable Path chosen, String argument) {
        Path directory = directories.existing(own, "The directory of that " + argument);
        if (chosen != null && !chosen.equals(directory)) {
            throw new Refusal("That " + argument + " belongs to " + directory + " and can't continue in " + chosen
                    + ". Leave out cwd, or leave out " + argument + " to start afresh.");
        }
        return directory;
    }

    private void checkWrite(DataRules rules, Path directory) {
        checkWrite(rules);
        if (directories.isRootOrHome(directory) || directories.isScratch(directory)) {
            throw new Refusal("Write mode is refused in " + directory + ", because /, the home directory and the"
                    + " scratch directory are not projects. Pass the project's folder as cwd.");
        }
    }

    private void checkWrite(DataRules rules) {
        if (settings.readOnly()) {
            throw new Refusal(
                    "Writing is off: " + Settings.READ_ONLY + " is set. Use plan mode, or ask the user to unset it.");
        }
        rules.checkWrite();
    }

    private static @Nullable String modelOrDefault(@Nullable String model, String agent, DataRules rules) {
        return model != null ? model : rules.user().defaultModels().get(agent);
    }

    private static String checkedModel(String given) {
        return Target.modelId(given)
                .orElseThrow(() -> new Refusal("model \"" + Excerpts.oneLine(given, 60)
                        + "\" is not a model id: an id is one short line and doesn't start with \"-\"."
                        + " Take one from the agent's list, or leave it out."));
    }
}
