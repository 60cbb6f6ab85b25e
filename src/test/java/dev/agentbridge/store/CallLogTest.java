package dev.agentbridge.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Status;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallLogTest {
    /** On Windows it couldn't read them then. Wine lets it, so here a JVM's refusal of overlapping locks tells. */
    @Test
    void locksNoneOfTheBytesThatItReads(@TempDir Path state) throws IOException {
        Path file = Files.writeString(state.resolve("log.jsonl"), "torn");
        try (FileChannel reader = FileChannel.open(file, StandardOpenOption.READ)) {
            reader.lock(0, 1L << 40, true);

            new CallLog(() -> file).append(LogRow.ofListing("models", "acme", Instant.EPOCH, Duration.ZERO, Status.OK));
        }
        assertThat(Files.readAllLines(file)).hasSize(2).startsWith("torn");
    }
}
