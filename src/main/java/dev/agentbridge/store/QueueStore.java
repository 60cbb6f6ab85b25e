package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.TaskState;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.IOUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The queue on disk. Anyone may read it, and each change is made under the queue's lock. Each file is written durably,
 * since a task must outlive a power cut.
 *
 * <p>The worker holds a second lock, which the system frees when it dies. To see whether a worker is alive, we take
 * that lock for a moment. We do so only under the queue's lock, so that nobody mistakes us for a worker.
 */
public final class QueueStore {
    private final Path directory;
    private final Path locks;

    private volatile @Nullable Parsed lastRead;
    private volatile @Nullable Kept lastKept;

    private record Parsed(ByteBuffer content, QueueRecord queue) {}

    private record Kept(String stamp, Set<String> jobs) {}

    /** {@code secretMarks} are as in a {@link ShellRecord}, for the worker's own environment. */
    public record WorkerRecord(Integer format, long pid, Map<String, String> secretMarks) {}

    public QueueStore(Path stateDirectory) {
        this.directory = stateDirectory.resolve("queue");
        this.locks = stateDirectory.resolve("locks/queue");
    }

    /** A queue that can't be read is a {@link Refusal}, and is left as it is. */
    public QueueRecord read() {
        try {
            byte[] content = Files.readAllBytes(file());
            Parsed last = lastRead;
            if (last != null && last.content().equals(ByteBuffer.wrap(content))) {
                return last.queue();
            }
            QueueRecord queue =
                    RecordFiles.read(new ByteArrayInputStream(content), file().toString(), QueueRecord.class);
            if (queue.tasks().stream().anyMatch(task -> task.state() == TaskState.UNKNOWN)) {
                throw new IOException(file() + " was written by a later release. Update agent-bridge to read it");
            }
            lastRead = new Parsed(ByteBuffer.wrap(content), queue);
            return queue;
        } catch (NoSuchFileException none) {
            return QueueRecord.EMPTY;
        } catch (IOException e) {
            throw new Refusal("The queue can't be read: " + e.getMessage() + ".");
        }
    }

    /** Stores the changed queue and returns it. The change must not call this method or ask about the worker. */
    public QueueRecord change(IOUnaryOperator<QueueRecord> change) throws IOException {
        return locked(() -> {
            QueueRecord before = read();
            QueueRecord after = change.apply(before);
            if (!after.equals(before)) {
                byte[] content = RecordFiles.bytes(after);
                PrivateFiles.replaceDurably(file(), content);
                lastRead = new Parsed(ByteBuffer.wrap(content), after);
            }
            return after;
        });
    }

    /** Returns a text that differs once the queue, the user's settings, the caps or the limits have been written to. */
    public String stampOfInputs() {
        return List.of(
                        file(),
                        directory.resolveSibling("config.json"),
                        directory.resolveSibling("caps"),
                        directory.resolveSibling("limits"),
                        nudge())
                .stream()
                .map(QueueStore::stampOf)
                .collect(Collectors.joining(" "));
    }

    /** Makes the worker look at the plans again. */
    public void nudgeWorker() throws IOException {
        PrivateFiles.replace(nudge(), new byte[0]);
    }

    /** The jobs of the tasks in the queue, which don't expire. It is cheap enough to ask for each job of a list. */
    public Set<String> keptJobs() {
        String stamp = stampOf(file());
        Kept last = lastKept;
        if (last == null || !last.stamp().equals(stamp)) {
            last = new Kept(
                    stamp, read().tasks().stream().flatMap(TaskRecord::jobs).collect(Collectors.toSet()));
            lastKept = last;
        }
        return last.jobs();
    }

    /** Call this and the other methods that save a task's files within a {@link #change}, or pruning could delete them. */
    public void saveRequest(String task, JobRequest request) throws IOException {
        PrivateFiles.replaceDurably(requestFile(task), RequestRecord.bytesOf(request));
    }

    /** Here and below, a file that can't be read is a {@link Refusal}, since it concerns only its own task. */
    public JobRequest request(String task) {
        try (InputStream in = Files.newInputStream(requestFile(task))) {
            return RequestRecord.read(in);
        } catch (IOException e) {
            throw unreadable(requestFile(task), e);
        }
    }

    public void saveReply(String task, String text) throws IOException {
        PrivateFiles.replaceDurably(replyFile(task), text.getBytes(UTF_8));
    }

    public String reply(String task) {
        try {
            return Files.readString(replyFile(task));
        } catch (IOException e) {
            throw unreadable(replyFile(task), e);
        }
    }

    /** Returns the shell's name, which is the same for equal ones. */
    public String saveShell(ShellRecord shell) throws IOException {
        byte[] content = RecordFiles.bytes(shell);
        String name = SafeNames.of(new String(content, UTF_8));
        PrivateFiles.replaceDurably(shellFile(name), content);
        return name;
    }

    public ShellRecord shell(String name) {
        try (InputStream in = Files.newInputStream(shellFile(name))) {
            return RecordFiles.read(in, "It", ShellRecord.class);
        } catch (IOException e) {
            throw unreadable(shellFile(name), e);
        }
    }

    /** Deletes the requests, replies and shells of the tasks that have left the queue. */
    public void removeUnusedFiles() throws IOException {
        change(queue -> {
            Set<Path> used = new HashSet<>();
            queue.tasks()
                    .forEach(task -> used.addAll(
                            List.of(requestFile(task.id()), replyFile(task.id()), shellFile(task.shell()))));
            for (String folder : List.of("requests", "shells")) {
                for (Path file : PrivateFiles.list(directory.resolve(folder))) {
                    if (!used.contains(file)) {
                        Files.deleteIfExists(file);
                    }
                }
            }
            return queue;
        });
    }

    /** Makes this process the worker, or returns empty if there is one. */
    public Optional<FileMutex> claimWorker(WorkerRecord worker) throws IOException {
        return locked(() -> {
            Optional<FileMutex> claim = FileMutex.tryAcquire(workerLock());
            if (claim.isPresent()) {
                Files.deleteIfExists(stopFile());
                RecordFiles.write(workerFile(), worker);
            }
            return claim;
        });
    }

    /**
     * Gives up the worker's claim unless the queue differs from this one, and returns true if it did. Whoever changes the
     * queue later finds no worker, and starts one.
     */
    public boolean releaseWorkerIfStill(QueueRecord seen, FileMutex claim) throws IOException {
        return locked(() -> {
            boolean unchanged = read().equals(seen);
            if (unchanged) {
                claim.close();
            }
            return unchanged;
        });
    }

    /** Returns the worker, if one is alive. */
    public Optional<WorkerRecord> worker() throws IOException {
        return !Files.exists(workerLock())
                ? Optional.empty()
                : locked(() -> FileMutex.isFree(workerLock())
                        ? Optional.empty()
                        : RecordFiles.read(workerFile(), WorkerRecord.class));
    }

    /** Notes what went wrong in the worker, which has no terminal to say so on. Null means that all is well again. */
    public void noteWorkersFault(@Nullable String fault) throws IOException {
        if (fault == null) {
            Files.deleteIfExists(faultFile());
        } else {
            PrivateFiles.replace(faultFile(), fault.getBytes(UTF_8));
        }
    }

    public Optional<String> workersFault() throws IOException {
        try {
            return Optional.of(Files.readString(faultFile()));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        }
    }

    /** Waits until nobody else is starting or stopping the worker. */
    public FileMutex lockStartingAndStopping() throws IOException {
        return acquire(locks.resolve("starting"));
    }

    public void requestStop() throws IOException {
        PrivateFiles.replace(stopFile(), new byte[0]);
    }

    public boolean stopRequested() {
        return stopFile().toFile().exists();
    }

    @SuppressWarnings("try")
    private <T> T locked(IOSupplier<T> work) throws IOException {
        try (FileMutex lock = acquire(locks.resolve("changes"))) {
            return work.get();
        }
    }

    private static Refusal unreadable(Path file, IOException cause) {
        return new Refusal("The task's file " + file + " can't be read. "
                + (cause instanceof NoSuchFileException ? "It is gone" : cause.getMessage())
                + ". Remove the task, and add it again.");
    }

    private static FileMutex acquire(Path lock) throws IOException {
        return FileMutex.acquire(lock, new Cancellation(), () -> {})
                .orElseThrow(() -> new IOException("the wait for " + lock + " was interrupted"));
    }

    private static String stampOf(Path path) {
        try {
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            return found.fileKey() + ":" + found.size() + ":"
                    + found.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        } catch (IOException missing) {
            return "";
        }
    }

    private Path file() {
        return directory.resolve("tasks.json");
    }

    private Path requestFile(String task) {
        return directory.resolve("requests/" + task + ".json");
    }

    private Path replyFile(String task) {
        return directory.resolve("requests/" + task + "-reply.txt");
    }

    private Path shellFile(String name) {
        return directory.resolve("shells/" + name + ".json");
    }

    private Path workerFile() {
        return directory.resolve("worker.json");
    }

    private Path faultFile() {
        return directory.resolve("fault.txt");
    }

    private Path stopFile() {
        return directory.resolve("stop");
    }

    private Path nudge() {
        return directory.resolve("nudge");
    }

    private Path workerLock() {
        return locks.resolve("worker");
    }
}
