package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.process.DepthGuard;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a caller may see, steer, undo or apply a job that exists already. */
public final class JobPermissions {
    private static final int MAX_MESSAGE_BYTES = 100 * 1024;

    private final Environment environment;
    private final Settings settings;
    private final DepthGuard depthGuard;
    private final RulesFiles rulesFiles;
    private final WriteRules writes;
    private final Disclosures disclosures;

    JobPermissions(Environment environment, RulesFiles rulesFiles, WriteRules writes, Disclosures disclosures) {
        this.environment = environment;
        this.settings = new Settings(environment);
        this.depthGuard = new DepthGuard(environment);
        this.rulesFiles = rulesFiles;
        this.writes = writes;
        this.disclosures = disclosures;
    }

    public boolean mayShow(Outcome job, @Nullable String host) {
        return disclosures.mayShow(job, host, Folders.real(settings.workspace()));
    }

    /** True if the host may read a text that came from these folders. */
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
        depthGuard.check();
        TaskText.check("message", message);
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
        writes.check(new DataRules(rulesFiles.user(), List.of()));
    }

    /** Checks a landing. Unlike for an undo, the repository's rules count, since a held result can't have changed them. */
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
        writes.check(new DataRules(rulesFiles.user(), repository));
    }
}
