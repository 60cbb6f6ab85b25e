package dev.agentbridge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records on disk each write job that a client is waiting for, so that a retry is still recognised after the proxy has
 * been restarted. Each file is named after the request's fingerprint, and contains the job's id.
 */
public final class OpenWrites {
    private static final Logger LOG = LoggerFactory.getLogger(OpenWrites.class);
    private static final Duration KEPT = Duration.ofDays(1);

    private final Path directory;

    public OpenWrites(Path directory) {
        this.directory = directory;
    }

    public void add(String key, String jobId) {
        try {
            PrivateFiles.replace(directory.resolve(key), jobId.getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("A retry of job {} would not be recognised after a restart: {}", jobId, e.toString());
        }
    }

    public Optional<String> jobId(String key) {
        try {
            return Optional.of(Files.readString(directory.resolve(key)).strip());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public void remove(String key) {
        try {
            Files.deleteIfExists(directory.resolve(key));
        } catch (IOException e) {
            LOG.debug("Can't remove {}", key, e);
        }
    }

    /** Deletes the files of requests that no client has retried within a day. */
    public void prune() {
        try {
            for (Path note : PrivateFiles.list(directory)) {
                if (Files.getLastModifiedTime(note)
                        .toInstant()
                        .isBefore(Instant.now().minus(KEPT))) {
                    Files.deleteIfExists(note);
                }
            }
        } catch (IOException e) {
            LOG.debug("Can't prune {}", directory, e);
        }
    }
}
