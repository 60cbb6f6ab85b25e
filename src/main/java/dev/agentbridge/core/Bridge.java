package dev.agentbridge.core;

import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Undo;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.LogRow;
import dev.agentbridge.vendor.Vendors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The core as the doors see it. Building one does no I/O. */
public final class Bridge implements AutoCloseable {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(5);

    private final Core core;

    public Bridge(Environment environment, Vendors vendors, IntSupplier slots) {
        this.core = Core.assemble(environment, vendors, slots);
    }

    /** Starts clearing up after dead servers, in the background. */
    public void tidy() {
        core.housekeeping().startIfDue();
    }

    /** Returns at once. A refusal is a job that has already finished. */
    public Job submit(Brief brief, Observer observer) {
        tidy();
        return core.delegator().submit(brief, observer, UnaryOperator.identity());
    }

    /** A running job with an equal brief, whose caller has stopped waiting for it. */
    public Optional<Job> unattended(Brief brief) {
        return core.jobs().adopt(brief);
    }

    /** The job's answer holds each reviewer's under its name. An equal, unattended review is joined, not repeated. */
    public Job secondOpinion(Review review, Observer observer) {
        return core.jobs().adopt(review).orElseGet(() -> core.panel().submit(review, observer));
    }

    /** Records a call that the door itself turned down. */
    public Outcome refuse(String tool, @Nullable String agent, @Nullable Access access, int taskChars, String reason) {
        Brief brief = Brief.builder(tool, agent == null ? "" : agent, "")
                .access(access == null ? Access.READ : access)
                .build();
        return core.delegator().refuse(brief, taskChars, new Refusal(reason)).current();
    }

    /** This server's job, another's, or a stored one. An unknown id is a {@link Refusal}, here and below. */
    public Job job(String id) {
        return core.jobs().find(id);
    }

    public List<String> steps(String jobId) {
        return core.jobs().steps(jobId);
    }

    public Page diff(String jobId, long offset, int maxBytes) {
        return core.writes().diff(jobId, offset, maxBytes);
    }

    /** The exact patch, unredacted, for the user's own terminal. */
    public void writeDiff(String jobId, OutputStream out) throws IOException {
        core.writes().writeDiff(jobId, out);
    }

    public Undo undo(String jobId) {
        return undo(jobId, new Cancellation());
    }

    /** The cancellation ends a wait for the workspace's writer, never the restoring itself. */
    public Undo undo(String jobId, Cancellation cancellation) {
        return core.writes().undo(jobId, cancellation);
    }

    /** Newest first, and without the answers of finished jobs. */
    public List<Outcome> recentJobs(int most) {
        return core.jobs().recent(most);
    }

    public List<Session> recentSessions(int most) {
        return core.sessionStore().newest(most);
    }

    public Optional<Session> session(String id) {
        return core.sessionStore().find(id);
    }

    public void forgetSession(String id) {
        new Warnings().attempt("forget the session", () -> core.sessionStore().delete(id));
    }

    public ModelList models(String agent) {
        return core.agents().named(agent).models();
    }

    /** The same as {@link #models}, as a call of its own in the log. */
    public ModelList listModels(String tool, String agent) {
        Instant began = Instant.now();
        ModelList list = models(agent);
        core.log()
                .append(
                        LogRow.ofListing(tool, agent, began, Duration.between(began, Instant.now()), list.status()),
                        new Warnings());
        return list;
    }

    /** The agents on a subscription, probed side by side. */
    public List<AgentHealth> health() {
        return core.agents().health();
    }

    public AgentHealth health(String agent) {
        return core.agents().named(agent).health();
    }

    public Vendors vendors() {
        return core.agents().vendors();
    }

    /** A broken setting or rules file is a {@link Refusal}. */
    public BridgeState state() {
        return core.overview().state();
    }

    /** The user's own ceiling. A broken setting reads as off here, and refuses each write with its cause. */
    public boolean readOnly() {
        return core.overview().readOnly();
    }

    /** The same, with the rules of that directory's repository. */
    public boolean readOnly(Path directory) {
        return core.overview().readOnly(directory);
    }

    /** Why {@link #submit} would refuse the brief at once, without starting or logging anything. */
    public Optional<String> objection(Brief brief) {
        try {
            core.policy().admit(brief);
            return Optional.empty();
        } catch (Refusal refusal) {
            return Optional.of(refusal.getMessage());
        }
    }

    /** The real path of an existing directory, or a {@link Refusal}. Null gives the default directory. */
    public Path resolveDirectory(@Nullable String cwd) {
        return core.directories().resolve(cwd);
    }

    /** For a door that skips a bad file where the core would refuse the call. */
    public Attachments.Loaded loadFiles(Path directory, List<String> files) {
        return Attachments.load(core.directories().existing(directory, "cwd"), files);
    }

    /** The keys that the core hides, for a door to hide in streamed text. */
    public Redaction redaction() {
        return core.redactions().redaction();
    }

    /** Ends every job as interrupted, and waits briefly for their records. */
    @Override
    public void close() {
        core.jobs().interruptAll();
        core.processes().close();
        try {
            core.jobs().awaitAll(CLOSING_PATIENCE);
            core.housekeeping().await(CLOSING_PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
