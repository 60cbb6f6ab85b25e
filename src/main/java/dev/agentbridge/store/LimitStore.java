package dev.agentbridge.store;

import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What any server last learned about the plans: limits that were hit, and how much of each cap is used. */
public record LimitStore(Path stateDirectory) {
    record LimitFile(Integer format, LimitRecord limit) {}

    record LimitRecord(
            TargetRecord target, Instant until, @Nullable Instant resetsAt) {}

    record TargetRecord(String agent, @Nullable String model) {
        static TargetRecord of(Target target) {
            return new TargetRecord(target.agent(), target.model());
        }

        Target read() {
            return new Target(agent, model);
        }
    }

    /** A host's plugin writes this file too, since it may start no process for a reading. */
    record CapsFile(
            Integer format, List<CapRecord> caps, @Nullable Instant readAt) {}

    record CapRecord(String window, double share, @Nullable Instant resetsAt) {
        static CapRecord of(CapUse cap) {
            return new CapRecord(cap.window(), cap.share(), cap.resetsAt());
        }

        CapUse read() {
            return new CapUse(window, share, resetsAt);
        }
    }

    public void save(ActiveLimit limit) throws IOException {
        LimitRecord record = new LimitRecord(TargetRecord.of(limit.target()), limit.until(), limit.resetsAt());
        RecordFiles.write(limitFile(limit.target()), new LimitFile(RecordFiles.FORMAT, record));
    }

    public Optional<ActiveLimit> active(Target target, Instant now) {
        return active(limitFile(target), now);
    }

    public List<ActiveLimit> allActive(Instant now) {
        return RecordFiles.in(stateDirectory.resolve("limits")).stream()
                .flatMap(file -> active(file, now).stream())
                .sorted(Comparator.comparing(ActiveLimit::until))
                .toList();
    }

    /** A report may cover only some windows; the others keep their last figure. */
    public void saveCaps(String agent, List<CapUse> reported, Instant now) throws IOException {
        Map<String, CapRecord> byWindow = new TreeMap<>();
        Stream.concat(caps(agent, now).stream(), reported.stream())
                .forEach(cap -> byWindow.put(cap.window(), CapRecord.of(cap)));
        RecordFiles.write(capsFile(agent), new CapsFile(RecordFiles.FORMAT, List.copyOf(byWindow.values()), now));
    }

    /** Leaves out a window that has been reset since, because its figure no longer holds. */
    public List<CapUse> caps(String agent, Instant now) {
        return lastCaps(agent).stream()
                .filter(cap -> cap.resetsAt() == null || cap.resetsAt().isAfter(now))
                .toList();
    }

    /** The last report, however old. */
    public List<CapUse> lastCaps(String agent) {
        return RecordFiles.readOrSkip(capsFile(agent), CapsFile.class).stream()
                .flatMap(file -> file.caps().stream())
                .map(CapRecord::read)
                .toList();
    }

    /** Empty for a report that release 0.1.0 stored. */
    public Optional<Instant> capsReadAt(String agent) {
        return RecordFiles.readOrSkip(capsFile(agent), CapsFile.class).map(CapsFile::readAt);
    }

    private static Optional<ActiveLimit> active(Path file, Instant now) {
        return RecordFiles.readOrSkip(file, LimitFile.class)
                .map(LimitFile::limit)
                .filter(limit -> limit.until().isAfter(now))
                .map(limit -> new ActiveLimit(limit.target().read(), limit.until(), limit.resetsAt()));
    }

    private Path limitFile(Target target) {
        return stateDirectory.resolve("limits/" + SafeNames.of(target.toString().toLowerCase(Locale.ROOT)) + ".json");
    }

    private Path capsFile(String agent) {
        return stateDirectory.resolve("caps/" + agent + ".json");
    }
}
