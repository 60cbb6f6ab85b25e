package dev.agentbridge.core;

import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.model.AgentEvent.Notice.Kind;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.workspace.Workspaces;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** Gets a job what it must hold while it runs. The order is fixed, so that no two jobs wait for each other. */
final class Turns {
    private final Settings settings;
    private final SessionStore sessions;
    private final Workspaces workspaces;

    Turns(Settings settings, SessionStore sessions, Workspaces workspaces) {
        this.settings = settings;
        this.sessions = sessions;
        this.workspaces = workspaces;
    }

    /** The locks that a job holds. */
    static final class Turn implements AutoCloseable {
        private final Deque<Runnable> releases = new ArrayDeque<>();

        synchronized void hold(Runnable release) {
            releases.push(release);
        }

        @Override
        public synchronized void close() {
            while (!releases.isEmpty()) {
                releases.pop().run();
            }
        }
    }

    /** Returns early when the job is cancelled. */
    void await(RunningJob job, Brief brief, JobQueue.Place place, Turn turn) {
        String label = "job " + job.id() + " (" + brief.agent() + ")";
        place.belongsTo(label, job.cancellation());
        try {
            place.awaitRivals(job);
            lockSession(job, brief, place, turn);
            if (brief.access().mayWrite() && !job.cancellation().isCancelled()) {
                workspaces
                        .lock(brief.workingDirectory(), label, job.cancellation(), holder -> {
                            place.stepAside();
                            job.report("waiting for " + holder + ", which is writing in this workspace", Kind.WAIT);
                        })
                        .ifPresent(lock -> turn.hold(lock::close));
            }
            place.awaitSlot(job);
        } catch (InterruptedException e) {
            job.stop(Status.INTERRUPTED);
        }
        if (!job.cancellation().isCancelled()) {
            job.file().warnings().attempt("count the agents on this machine", () -> turn.hold(machineSlot()::close));
        }
    }

    private void lockSession(RunningJob job, Brief brief, JobQueue.Place place, Turn turn) {
        String session = brief.sessionId();
        if (session != null) {
            job.file()
                    .warnings()
                    .attempt(
                            "lock the session",
                            () -> FileMutex.acquire(sessions.lockFile(session), job.cancellation(), () -> {
                                        place.stepAside();
                                        job.report("waiting for another call on this session", Kind.WAIT);
                                    })
                                    .ifPresent(lock -> turn.hold(lock::close)));
        }
    }

    /** The last stop for a loop that got past the depth guard. */
    private FileMutex machineSlot() throws IOException {
        int most = settings.maxAgents();
        Path slots = settings.environment().stateDirectory().resolve("slots");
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
