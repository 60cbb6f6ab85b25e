package dev.agentbridge.core.run;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.core.job.RunningJob;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gets a job what it must hold while it runs. The order is fixed, so that no two jobs wait for each other. */
public final class JobLocks {
    static final String NO_COPY = "waiting for a free copy of the workspace";

    private final SlotLine line;
    private final Environment environment;
    private final SessionStore sessions;
    private final Workspaces workspaces;
    private final Copies copies;

    public JobLocks(
            SlotLine line, Environment environment, SessionStore sessions, Workspaces workspaces, Copies copies) {
        this.line = line;
        this.environment = environment;
        this.sessions = sessions;
        this.workspaces = workspaces;
        this.copies = copies;
    }

    /** Takes a place in line, or refuses when the line is full. */
    Acquired join(Admitted job) {
        return new Acquired(job, line.join(job.brief()));
    }

    boolean hasMachineSlot() throws IOException {
        try {
            machineSlot().close();
            return true;
        } catch (Refusal full) {
            return false;
        }
    }

    /** One job's place in line, and the locks that it has taken since. */
    final class Acquired implements AutoCloseable {
        private final Admitted admitted;
        private final SlotLine.Place place;
        private final Deque<Runnable> releases = new ArrayDeque<>();

        private @Nullable Copy copy;
        private boolean waited;
        private volatile @Nullable SessionMove move;

        private Acquired(Admitted admitted, SlotLine.Place place) {
            this.admitted = admitted;
            this.place = place;
            releases.push(place::close);
        }

        /**
         * Waits for the session, then the workspace or a copy, then a slot. Returns false if the job is cancelled
         * first.
         */
        boolean acquire(RunningJob job) {
            Brief brief = admitted.brief();
            String label = "job " + job.id() + " (" + brief.agent() + ")";
            Cancellation cancellation = job.cancellation();
            Consumer<String> waiting = reason -> {
                waited = true;
                job.report(reason, AgentEvent.Notice.Kind.WAIT);
            };
            try {
                place.awaitRivals(label, cancellation, waiting);
                String session = brief.sessionId();
                if (session != null) {
                    Runnable aside = () -> stepAside("waiting for another call on this session", waiting);
                    job.warnings()
                            .attempt(
                                    "lock the session",
                                    () -> FileMutex.acquire(sessions.lockFile(session), cancellation, aside)
                                            .ifPresent(lock -> hold(lock::close)));
                }
                if (brief.isolated()) {
                    Copies.Wanted wanted = new Copies.Wanted(
                            brief.origin(),
                            brief.task() + "\n"
                                    + Objects.toString(admitted.request().verify(), ""),
                            session == null ? null : admitted.follows());
                    copy = copies.lend(wanted, line.slots(), cancellation, () -> stepAside(NO_COPY, waiting))
                            .orElse(null);
                    Optional.ofNullable(copy).ifPresent(lent -> hold(lent::close));
                } else if (brief.access().mayWrite() && !cancellation.isCancelled()) {
                    Consumer<String> aside = holder ->
                            stepAside("waiting for " + holder + ", which is writing in this workspace", waiting);
                    workspaces.lock(brief.origin(), label, cancellation, aside).ifPresent(lock -> hold(lock::close));
                }
                place.awaitSlot(cancellation, waiting);
            } catch (InterruptedException e) {
                job.stop(Status.INTERRUPTED);
            }
            if (!cancellation.isCancelled()) {
                job.warnings().attempt("count the agents on this machine", () -> hold(machineSlot()::close));
            }
            job.leaveQueue();
            return !cancellation.isCancelled();
        }

        /** True if {@link #acquire} found anything in the job's way. */
        boolean hasWaited() {
            return waited;
        }

        /** Returns the job's copy, or null for a job that isn't isolated. */
        @Nullable
        Copy copy() {
            return copy;
        }

        /**
         * Frees the slot while a landing waits for another writer, because that writer may itself be waiting for a
         * slot.
         */
        void giveUpSlot() {
            place.stepAside();
        }

        /** Waits for a slot again, if {@link #giveUpSlot} has freed this job's. */
        void regainSlot(RunningJob job) {
            try {
                place.awaitSlot(job.cancellation(), reason -> job.report(reason, AgentEvent.Notice.Kind.WAIT));
            } catch (InterruptedException e) {
                job.stop(Status.INTERRUPTED);
            }
        }

        /** Returns the folder in which the agent runs, which is in the copy if the job has one. */
        Path folder() {
            Path origin = admitted.brief().origin();
            return copy == null ? origin : copy.places().inCopy(origin);
        }

        /**
         * Decides whether the job's conversation must move to a new session. That can be known only now, since the folder
         * depends on which copy was free, and the job before this one may have moved the conversation.
         */
        Optional<SessionMove> planMove(Jobs jobs) {
            move = Optional.ofNullable(admitted.brief().sessionId())
                    .flatMap(sessions::find)
                    .flatMap(session -> SessionMove.ifNeeded(session, folder(), admitted, jobs))
                    .orElse(null);
            return move();
        }

        Optional<SessionMove> move() {
            return Optional.ofNullable(move);
        }

        /** Locks a session that the agent has only just named, and that nobody else can be using yet. */
        void holdNewSession(String id) throws IOException {
            FileMutex.tryAcquire(sessions.lockFile(id)).ifPresent(lock -> hold(lock::close));
        }

        @Override
        public synchronized void close() {
            while (!releases.isEmpty()) {
                releases.pop().run();
            }
        }

        private synchronized void hold(Runnable release) {
            releases.push(release);
        }

        private void stepAside(String reason, Consumer<String> waiting) {
            place.stepAside();
            waiting.accept(reason);
        }
    }

    /**
     * Takes one of the slots that all servers share. They stop agents that call each other in a loop, if the depth
     * guard hasn't.
     */
    private FileMutex machineSlot() throws IOException {
        int most = new Settings(environment).maxAgents();
        Path slots = environment.stateDirectory().resolve("slots");
        for (int slot = 0; slot < most; slot++) {
            Optional<FileMutex> taken = FileMutex.tryAcquire(slots.resolve(Integer.toString(slot)));
            if (taken.isPresent()) {
                return taken.get();
            }
        }
        throw new Refusal(
                Refusal.Reason.BUSY,
                "Too busy: the limit of " + most
                        + " agents running on this machine is reached, which may mean a loop. Wait for one to finish, or raise "
                        + Settings.MAX_AGENTS + ".");
    }
}
