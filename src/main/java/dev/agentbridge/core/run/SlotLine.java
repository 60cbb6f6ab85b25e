package dev.agentbridge.core.run;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The line in which this server's jobs wait for a slot to run an agent, first come first served. A job that is waiting
 * for something else, such as its workspace, lets those behind it pass and keeps its place. Unlike the user's queue of
 * tasks, the line is only in memory.
 */
public final class SlotLine {

    private static final int MAX_WAITING = 100;

    private final IntSupplier slotCount;
    private final List<Place> line = new ArrayList<>();

    public SlotLine(IntSupplier slots) {
        this.slotCount = slots;
    }

    public int slots() {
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
        boolean inPlace = brief.access().mayWrite() && !brief.isolated();
        Place place = new Place(inPlace ? brief.origin() : null, brief.sessionId(), slots);
        line.add(place);
        return place;
    }

    public synchronized int running() {
        return (int) line.stream().filter(place -> place.running).count();
    }

    public synchronized int waiting() {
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

        /**
         * Waits for earlier jobs that write in the same directory or use the same session, since file locks keep no
         * order.
         *
         * @param name what the jobs behind this one are told that they wait for
         */
        void awaitRivals(String name, Cancellation cancellation, Consumer<String> waiting) throws InterruptedException {
            synchronized (SlotLine.this) {
                label = name;
            }
            await(cancellation, waiting, () -> rival().map(this::reasonToWaitFor));
        }

        void stepAside() {
            synchronized (SlotLine.this) {
                aside = true;
                running = false;
                wake();
            }
        }

        void awaitSlot(Cancellation cancellation, Consumer<String> waiting) throws InterruptedException {
            await(cancellation, waiting, () -> {
                aside = false;
                long ahead = line.subList(0, line.indexOf(this)).stream()
                        .filter(Place::wantsSlot)
                        .count();
                running = running || running() + ahead < slots;
                return running
                        ? Optional.empty()
                        : Optional.of("queued: waiting for a free slot, with " + ahead + " ahead");
            });
        }

        @Override
        public void close() {
            synchronized (SlotLine.this) {
                line.remove(this);
                wake();
            }
        }

        /**
         * Waits until no reason to wait is left, or the job is cancelled. Each reason is reported outside the line's lock.
         */
        private void await(Cancellation cancellation, Consumer<String> waiting, Supplier<Optional<String>> reasonToWait)
                throws InterruptedException {
            cancellation.onCancel(SlotLine.this::wake);
            Optional<String> reported = Optional.empty();
            while (true) {
                synchronized (SlotLine.this) {
                    Optional<String> reason = reasonToWait.get();
                    while (reason.isPresent() && reason.equals(reported) && !cancellation.isCancelled()) {
                        SlotLine.this.wait();
                        reason = reasonToWait.get();
                    }
                    if (reason.isEmpty() || cancellation.isCancelled()) {
                        return;
                    }
                    reported = reason;
                }
                waiting.accept(reported.get());
            }
        }

        private String reasonToWaitFor(Place rival) {
            return "waiting for " + rival.label + ", which is "
                    + (sameSession(rival) ? "using this session" : "writing in this workspace");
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
