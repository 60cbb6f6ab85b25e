package dev.agentbridge.workspace;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.store.LockHolderRecord;
import dev.agentbridge.store.RecordFiles;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets one writer into a workspace at a time, in order of arrival, across all servers. Each writer holds a ticket, and
 * waits for the earlier tickets whose workspaces overlap its own. A ticket is a locked file, so the system releases it
 * when its server dies.
 */
record WriterQueue(Path directory) {
    private static final Logger LOG = LoggerFactory.getLogger(WriterQueue.class);
    private static final Duration POLL = Duration.ofMillis(25);
    private static final String SUFFIX = ".lock";

    /** Takes a ticket and waits for its turn. Returns empty if the wait was cancelled. */
    Optional<WriteLock> join(Workspace workspace, String holder, Cancellation cancellation, Consumer<String> waitingFor)
            throws IOException {
        Optional<FileMutex> gate = FileMutex.acquire(directory.resolve("gate"), cancellation, () -> {});
        if (gate.isEmpty()) {
            return Optional.empty();
        }
        List<Ticket> ahead;
        WriteLock lock;
        try {
            ahead = liveTickets();
            long number =
                    ahead.isEmpty() ? 0 : ahead.get(ahead.size() - 1).writer().number() + 1;
            LockHolderRecord mine = new LockHolderRecord(
                    number, BytePath.of(workspace.root()).bytes(), workspace.isWholeRepository(), holder);
            ahead.removeIf(other -> !covers(other.writer(), mine) && !covers(mine, other.writer()));
            lock = take(new Ticket(directory.resolve(UUID.randomUUID() + SUFFIX), mine));
        } finally {
            gate.get().close();
        }
        boolean admitted = false;
        try {
            admitted = waitForTurn(ahead, cancellation, waitingFor);
            return admitted ? Optional.of(lock) : Optional.empty();
        } finally {
            if (!admitted) {
                lock.close();
            }
        }
    }

    private static boolean waitForTurn(List<Ticket> ahead, Cancellation cancellation, Consumer<String> waitingFor)
            throws IOException {
        for (Ticket ticket : ahead) {
            if (isHeld(ticket.file())) {
                waitingFor.accept(ticket.writer().holder());
            }
            while (isHeld(ticket.file())) {
                if (cancellation.await(POLL)) {
                    return false;
                }
            }
        }
        return true;
    }

    private List<Ticket> liveTickets() throws IOException {
        List<Ticket> tickets = new ArrayList<>();
        for (Path file : PrivateFiles.list(directory)) {
            if (file.toString().endsWith(SUFFIX) && isHeld(file)) {
                RecordFiles.readOrSkip(label(file), LockHolderRecord.class)
                        .ifPresent(writer -> tickets.add(new Ticket(file, writer)));
            }
        }
        tickets.sort(Comparator.comparingLong(ticket -> ticket.writer().number()));
        return tickets;
    }

    private static WriteLock take(Ticket ticket) throws IOException {
        FileMutex mutex = FileMutex.tryAcquire(ticket.file()).orElseThrow(() -> new IOException("A new lock is held"));
        WriteLock lock = () -> {
            mutex.close();
            remove(ticket.file());
        };
        try {
            RecordFiles.write(label(ticket.file()), ticket.writer());
        } catch (IOException e) {
            lock.close();
            throw e;
        }
        return lock;
    }

    /**
     * Returns true if a writer holds the ticket, and otherwise deletes it. Deleting is safe at any time, because a
     * ticket's name is never used again.
     */
    private static boolean isHeld(Path file) throws IOException {
        Optional<FileMutex> free = FileMutex.tryAcquire(file);
        if (free.isPresent()) {
            free.get().close();
            remove(file);
        }
        return free.isEmpty();
    }

    private static void remove(Path file) {
        try {
            Files.deleteIfExists(label(file));
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.debug("Left {} for the next writer to remove", file, e);
        }
    }

    /**
     * The writer's details are in a file beside the lock file, because reading a locked file would release the lock on
     * Unix and fail on Windows.
     */
    private static Path label(Path lockFile) {
        return lockFile.resolveSibling(lockFile.getFileName() + ".json");
    }

    private static boolean covers(LockHolderRecord outer, LockHolderRecord inner) {
        return new BytePath(inner.root()).isWithin(new BytePath(outer.root()));
    }

    private record Ticket(Path file, LockHolderRecord writer) {}
}
