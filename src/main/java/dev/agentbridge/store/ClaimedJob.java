package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One stored job while this process holds its claim. Only the holder of the claim may write the job's record. */
public final class ClaimedJob implements AutoCloseable {
    private final @Nullable FileMutex claim;
    private final Path claimFile;
    private final Path directory;

    ClaimedJob(@Nullable FileMutex claim, Path claimFile, Path directory) {
        this.claim = claim;
        this.claimFile = claimFile;
        this.directory = directory;
    }

    public void save(JobState job) throws IOException {
        String answer = job.outcome().ending().answer();
        if (answer.isEmpty()) {
            Files.deleteIfExists(directory.resolve(JobStore.ANSWER));
        } else {
            PrivateFiles.replace(directory.resolve(JobStore.ANSWER), answer.getBytes(UTF_8));
        }
        RecordFiles.write(directory.resolve(JobStore.RECORD), JobRecord.of(job));
    }

    public void saveTask(String task) throws IOException {
        PrivateFiles.replace(directory.resolve(JobStore.TASK), task.getBytes(UTF_8));
    }

    /** Removes the half-written files that a dead server left. */
    public void removeDrafts() throws IOException {
        PrivateFiles.removeDrafts(directory, Instant.now(), Set.of());
    }

    /** Marks the job's record and its log row as final, so that no other server needs to look at the job again. */
    public void settle() throws IOException {
        Files.deleteIfExists(claimFile);
    }

    @Override
    public void close() {
        if (claim != null) {
            claim.close();
        }
    }
}
