package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Refusal;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Jobs on disk, one directory each. A server holds a lock under {@code running/} for each job that it runs, so a lock
 * that can be taken means that the server has died.
 */
public final class JobStore {
    static final String RECORD = "job.json";
    static final String ANSWER = "answer.txt";
    static final String TASK = "task.txt";
    private static final String STANDING = "standing.json";
    private static final String TOO_LATE = ".late";
    private static final Pattern ID = Pattern.compile("[0-9a-z]{8,9}-[0-9a-z]{6}");
    private static final long SIX_DIGITS = 36L * 36 * 36 * 36 * 36 * 36;

    private final Path jobs;
    private final Path running;
    private final Path untold;
    private final Sequence sequence;

    record StandingFile(Integer format, Changes.Standing standing) {}

    public JobStore(Path stateDirectory) {
        this.jobs = stateDirectory.resolve("jobs");
        this.untold = stateDirectory.resolve("untold");
        this.running = stateDirectory.resolve("running");
        this.sequence = new Sequence(stateDirectory);
    }

    public static boolean isId(String text) {
        return ID.matcher(text).matches();
    }

    /** Makes an id that sorts after all earlier ones, even if the clock has been set back. */
    public String nextId(Instant now) {
        return newId(sequence.next(now));
    }

    /** Returns the time that an id was made from, which is one of the {@link Sequence}. */
    public static Instant timeOf(String id) {
        return Instant.ofEpochMilli(Long.parseLong(id.substring(0, id.indexOf('-')), 36));
    }

    /** Makes a job id. Ids sort by the time from which they were made. */
    public static String newId(Instant now) {
        String random = Long.toString(SIX_DIGITS + ThreadLocalRandom.current().nextLong(SIX_DIGITS), 36)
                .substring(1);
        return Long.toString(now.toEpochMilli(), 36) + "-" + random;
    }

    /** Returns empty while someone else, usually the job's server, holds the claim. */
    public Optional<ClaimedJob> claim(String id) throws IOException {
        return FileMutex.tryAcquire(running.resolve(id))
                .map(claim -> new ClaimedJob(claim, running.resolve(id), jobs.resolve(id)));
    }

    /**
     * Lets a job's own server store its final record when no claim could be taken. Nothing was stored while it ran, so no
     * other server knows of the job, and without the record nobody could undo it.
     */
    public ClaimedJob withoutClaim(String id) {
        return new ClaimedJob(null, running.resolve(id), jobs.resolve(id));
    }

    /** Lists the jobs that are running, or whose server died before it made their records final. */
    public List<String> unsettled() {
        return ids(running).toList();
    }

    /**
     * Reads a job, or returns empty if the text isn't the id of a stored job. A record that can't be read is a
     * {@link Refusal}.
     */
    public Optional<JobState> find(String id) {
        try {
            return ID.matcher(id).matches()
                    ? RecordFiles.read(jobs.resolve(id).resolve(RECORD), JobRecord.class)
                            .map(record -> record.read(text(id, ANSWER).orElse(""), () -> task(id).orElse("")))
                    : Optional.empty();
        } catch (IOException e) {
            throw new Refusal("Job " + id + " can't be opened: " + e.getMessage() + ".");
        }
    }

    /** Reads a job without its answer, for a listing. Returns empty if the record can't be read. */
    public Optional<JobState> summary(String id) {
        return RecordFiles.readOrSkip(jobs.resolve(id).resolve(RECORD), JobRecord.class)
                .map(record -> record.read("", () -> task(id).orElse("")));
    }

    public Optional<String> task(String id) {
        return text(id, TASK);
    }

    public List<String> newestIds() {
        return ids(jobs).sorted(Comparator.reverseOrder()).toList();
    }

    /**
     * Notes where a finished job's changes are after an undo, a redo, an apply or a discard. The snapshots say the
     * same, but the user may delete those. Writing the file also restarts the time until the job is pruned.
     */
    public void noteStanding(String id, Changes.Standing standing) throws IOException {
        RecordFiles.write(jobs.resolve(id).resolve(STANDING), new StandingFile(RecordFiles.FORMAT, standing));
    }

    /** Returns empty if nothing has been done with the job's changes since it ended. */
    public Optional<Changes.Standing> notedStanding(String id) {
        return RecordFiles.readOrSkip(jobs.resolve(id).resolve(STANDING), StandingFile.class)
                .map(StandingFile::standing);
    }

    /** Asks whichever server runs the job to cancel it. */
    public void requestCancel(String id) throws IOException {
        PrivateFiles.replace(jobs.resolve(id).resolve("cancel"), new byte[0]);
    }

    public boolean cancelRequested(String id) {
        return jobs.resolve(id).resolve("cancel").toFile().exists();
    }

    /** Leaves a message for whichever server runs the job, and returns the message's name. */
    public String requestSteer(String id, String message, Instant now) throws IOException {
        String name = nextId(now);
        PrivateFiles.replace(steering(id).resolve(name), message.getBytes(UTF_8));
        return name;
    }

    public boolean isSteeringWaiting(String id, String name) {
        return Files.exists(steering(id).resolve(name));
    }

    /** Takes the message back if it is still waiting, and says what became of it. */
    public SteeringAnswer closeSteering(String id, String name) throws IOException {
        boolean withdrawn = Files.deleteIfExists(steering(id).resolve(name));
        if (Files.deleteIfExists(steering(id).resolve(name + TOO_LATE))) {
            return SteeringAnswer.TIME_IS_UP;
        }
        return withdrawn ? SteeringAnswer.NOT_YET : SteeringAnswer.TAKEN;
    }

    /** Offers the job its messages, oldest first. */
    public void deliverSteering(String id, Function<String, SteeringAnswer> job) throws IOException {
        for (String name : ids(steering(id)).sorted().toList()) {
            SteeringAnswer answer = text(id, "steer/" + name).map(job).orElse(SteeringAnswer.NOT_YET);
            if (answer == SteeringAnswer.TIME_IS_UP) {
                PrivateFiles.replace(steering(id).resolve(name + TOO_LATE), new byte[0]);
            }
            if (answer != SteeringAnswer.NOT_YET) {
                Files.deleteIfExists(steering(id).resolve(name));
            }
        }
    }

    /** Marks a background job, so that a host's plugin tells the user when it has ended. */
    public void markUntold(String id) throws IOException {
        PrivateFiles.replace(untold.resolve(id), new byte[0]);
    }

    public List<String> untold() {
        return ids(untold).sorted().toList();
    }

    /** Removes the mark of {@link #markUntold}. Returns false if another of the host's windows removed it first. */
    public boolean markTold(String id) throws IOException {
        return Files.deleteIfExists(untold.resolve(id));
    }

    /** Returns true if pruning is due, and then also notes the time, so that other servers don't prune as well. */
    public boolean takePruningTurn(Instant now, Duration interval) throws IOException {
        Path stamp = jobs.resolveSibling("pruned");
        if (!Files.isDirectory(jobs) || !changedBefore(stamp, now.minus(interval))) {
            return false;
        }
        PrivateFiles.replace(stamp, new byte[0]);
        return true;
    }

    /** Removes the jobs that were last written before this time, except those that are wanted or that a live server runs. */
    public void prune(Instant olderThan, Predicate<String> wanted) throws IOException {
        for (String id : Stream.concat(ids(jobs), ids(running)).toList()) {
            if (changedBefore(jobs.resolve(id), olderThan)
                    && changedBefore(running.resolve(id), olderThan)
                    && !isRunning(id)
                    && !wanted.test(id)) {
                PrivateFiles.deleteTree(jobs.resolve(id));
                Files.deleteIfExists(running.resolve(id));
                markTold(id);
            }
        }
    }

    /** A job can be silent for longer than jobs are kept, if its machine sleeps. */
    private boolean isRunning(String id) throws IOException {
        try {
            return !FileMutex.isFree(running.resolve(id));
        } catch (NoSuchFileException ended) {
            return false;
        }
    }

    /**
     * Removes the patch and the check's output from every job's record, because earlier releases stored them without
     * hiding secrets. All other fields stay, including those that this release doesn't know.
     */
    public void dropPatchesAndCheckOutput() throws IOException {
        for (String id : ids(jobs).toList()) {
            Path file = jobs.resolve(id).resolve(RECORD);
            ObjectNode job = RecordFiles.readOrSkip(file, ObjectNode.class).orElse(null);
            if (job != null) {
                if (job.at("/outcome/changes") instanceof ObjectNode changes) {
                    changes.putNull("patch");
                }
                if (job.at("/outcome/verification") instanceof ObjectNode check) {
                    check.put("outputTail", "");
                }
                // Pruning goes by the folder's time, so this rewrite must not make the job look newer.
                FileTime changed = Files.getLastModifiedTime(jobs.resolve(id));
                RecordFiles.write(file, job);
                Files.setLastModifiedTime(jobs.resolve(id), changed);
            }
        }
    }

    /** Also returns true if the file is missing. */
    private static boolean changedBefore(Path file, Instant moment) {
        return file.toFile().lastModified() < moment.toEpochMilli();
    }

    private static Stream<String> ids(Path directory) {
        String[] names = directory.toFile().list();
        return names == null
                ? Stream.empty()
                : Stream.of(names).filter(name -> ID.matcher(name).matches());
    }

    private Optional<String> text(String id, String name) {
        try (InputStream in = new FileInputStream(jobs.resolve(id).resolve(name).toFile())) {
            return Optional.of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private Path steering(String id) {
        return jobs.resolve(id).resolve("steer");
    }
}
