package dev.agentbridge.soak;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a server leaves when it is killed between two steps of making something, and a live one could be making now. */
final class Debris {
    private Debris() {}

    /** Makes the debris eight days old and a pruning due, and returns how much there was. Nothing else is touched. */
    static int age(Sandbox sandbox) throws IOException {
        List<Path> debris = new ArrayList<>();
        Path jobs = sandbox.state().resolve("jobs");
        for (Path directory : List.of(jobs, sandbox.state().resolve("running"))) {
            PrivateFiles.list(directory).stream()
                    .filter(job -> !hasRecord(sandbox, job))
                    .forEach(debris::add);
        }
        for (Path run : PrivateFiles.list(sandbox.temp())) {
            // A run's folder holds only its lock for a moment after it is made, and again before it is removed.
            Path lock = run.resolve("lock");
            if (!Files.exists(lock) || PrivateFiles.list(run).equals(List.of(lock))) {
                debris.add(run);
            }
        }
        try (Stream<Path> tree = Files.walk(sandbox.state())) {
            tree.filter(file ->
                            (file.toString().endsWith(".tmp") || file.endsWith("copy.json")) && !file.startsWith(jobs))
                    .forEach(debris::add);
        }
        for (Path file : debris) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
        }
        Files.deleteIfExists(sandbox.state().resolve("pruned"));
        return debris.size();
    }

    /** {@code named} is any file that is named after a job. */
    static boolean hasRecord(Sandbox sandbox, Path named) {
        return Files.exists(
                sandbox.state().resolve("jobs").resolve(named.getFileName()).resolve("job.json"));
    }
}
