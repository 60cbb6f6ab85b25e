package dev.agentbridge.core;

import dev.agentbridge.model.AgentEvent.Notice.Kind;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This server's line for agent slots: first in, first out. A job that waits for something other than a slot lets those
 * behind it pass, and keeps its place.
 */
final class JobQueue {

    private static final int MAX_WAITING = 100;

    private final IntSupplier slotCount;
    private final List<Place> line = new ArrayList<>();

    JobQueue(IntSupplier slots) {
        this.slotCount = slots;
    }

    int slots() {
        return slotCount.getAsInt();
    }

    /** Takes a place at once, so that the order is that of arrival and not of thread scheduling. */
    synchronized Place join(Brief brief) {
        int slots = slots();
        if (line.size() >= slots + MAX_WAITING) {
            throw new Refusal(
                    Refusal.Reason.BUSY,
                    "Too busy: the queue is at its limit of " + MAX_WAITING
                            + " waiting jobs. Wait for some to finish, or cancel them.");
        }
        Place place = new Place(brief.access().mayWrite() ? brief.directory() : null, brief.sessionId(), slots);
        line.add(place);
        return place;
    }

    synchronized int running() {
        return (int) line.stream().filter(place -> place.running).count();
    }

    synchronized int waiting() {
        return line.size() - running();
    }

    private synchronized void wake() {
        notifyAll();
    }

    final class Place implements AutoCloseable {
        private final @Nullable Path writesIn;
        private final @Nullable String session;
        private final int slots;
        private String label = "an earlier job";
        private boolean aside;
        private boolean running;

        private Place(@Nullable Path writesIn, @Nullable String session, int slots) {
            this.writesIn = writesIn;
            this.session = session;
            this.slots = slots;
        }

        /** Names the job for those that wait behind it. */
        void belongsTo(String label, Cancellation cancellation) {
            synchronized (JobQueue.this) {
                this.label = label;
            }
            cancellation.onCancel(JobQueue.this::wake);
        }

        /** Waits for earlier jobs on the same directory or session, since file locks alone keep no order. */
        void awaitRivals(RunningJob job) throws InterruptedException {
            await(
                    job,
                    () -> rival().map(rival -> "waiting for " + rival.label
                            + (sameSession(rival)
                                    ? ", which is using this session"
                                    : ", which is writing in this workspace")));
        }

        void stepAside() {
            synchronized (JobQueue.this) {
                aside = true;
                wake();
            }
        }

        void awaitSlot(RunningJob job) throws InterruptedException {
            await(job, () -> {
                aside = false;
                long ahead = line.subList(0, line.indexOf(this)).stream()
                        .filter(Place::wantsSlot)
                        .count();
                running = running() + ahead < slots;
                return running
                        ? Optional.empty()
                        : Optional.of("queued: waiting for a free slot, with " + ahead + " ahead");
            });
        }

        @Override
        public void close() {
            synchronized (JobQueue.this) {
                line.remove(this);
                wake();
            }
        }

        /** Waits until there is no reason to, or the job is cancelled. The door hears each reason outside the lock. */
        private void await(RunningJob job, Supplier<Optional<String>> reasonToWait) throws InterruptedException {
            Optional<String> reported = Optional.empty();
            while (true) {
                synchronized (JobQueue.this) {
                    Optional<String> reason = reasonToWait.get();
                    while (reason.isPresent()
                            && reason.equals(reported)
                            && !job.cancellation().isCancelled()) {
                        JobQueue.this.wait();
                        reason = reasonToWait.get();
                    }
                    if (reason.isEmpty() || job.cancellation().isCancelled()) {
                        return;
                    }
                    reported = reason;
                }
                job.report(reported.get(), Kind.WAIT);
            }
        }

        private boolean wantsSlot() {
            return !running && !aside && rival().isEmpty();
        }

        private Optional<Place> rival() {
            if (writesIn == null && session == null) {
                return Optional.empty();
            }
            return line.subList(0, line.indexOf(this)).stream()
                    .filter(other -> sameSession(other) || (writesIn != null && writesIn.equals(other.writesIn)))
                    .findFirst();
        }

        private boolean sameSession(Place other) {
            return session != null && session.equals(other.session);
        }
    }
}
