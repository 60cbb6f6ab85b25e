package dev.agentbridge.store;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What any server last learned about one account's plan: the limits that it hit, and how much of each cap is used. */
public final class LimitStore {
    private final Path directory;
    private final String vendor;

    record LimitFile(Integer format, LimitRecord limit) {}

    record LimitRecord(
            TargetRecord target,
            Instant until,
            @Nullable Instant resetsAt,
            @Nullable Boolean paid) {}

    /**
     * A host's plugin writes this file too, because it is not allowed to start a process just to report the caps.
     *
     * @param carriedOver the windows that the last report left out, whose figures are older than {@code readAt}
     */
    record CapsFile(
            Integer format,
            List<CapRecord> caps,
            @Nullable Instant readAt,
            @Nullable List<String> carriedOver) {}

    /** The last report of the caps. {@code readAt} is null if there is none, or if release 0.1.0 stored it. */
    public record Reading(List<CapUse> caps, @Nullable Instant readAt) {
        /** Leaves out any window that has been reset since, because its figure no longer holds. */
        public List<CapUse> capsAt(Instant now) {
            List<CapUse> current = new ArrayList<>(caps);
            current.removeIf(cap -> cap.resetsAt() != null && !cap.resetsAt().isAfter(now));
            return current;
        }

        public boolean isNewerThan(Instant time) {
            return readAt != null && readAt.isAfter(time);
        }
    }

    record SilenceFile(Integer format, Instant askedAt) {}

    /**
     * Opens the store of one account. The vendors' usual logins share the state directory, and each other login has a
     * folder inside it. That folder's name uses {@link String#hashCode}, because a host's plugin must work out the same
     * name and has no library for digests.
     */
    public LimitStore(Path stateDirectory, Account account) {
        Path login = account.loginFolder();
        this.directory = login == null
                ? stateDirectory
                : stateDirectory.resolve("logins/"
                        + Integer.toHexString(
                                login.toString().replace('\\', '/').hashCode()));
        this.vendor = account.vendor();
    }

    public void save(ActiveLimit limit) throws IOException {
        LimitRecord record = new LimitRecord(
                TargetRecord.of(limit.target()), limit.until(), limit.resetsAt(), limit.paid() ? true : null);
        RecordFiles.write(limitFile(limit.target(), limit.paid()), new LimitFile(RecordFiles.FORMAT, record));
    }

    public Optional<ActiveLimit> active(Target target, Instant now) {
        return active(limitFile(target, false), now);
    }

    /** True if the target has refused a request in its present window: it named a reset, and that is still to come. */
    public boolean hasRefusedSinceReset(Target target, Instant now) {
        return active(limitFile(target, false), Instant.MIN)
                .map(ActiveLimit::resetsAt)
                .filter(now::isBefore)
                .isPresent();
    }

    public List<ActiveLimit> allActive(Instant now) {
        return RecordFiles.in(directory.resolve("limits")).stream()
                .flatMap(file -> active(file, now).stream())
                .filter(limit -> limit.target().agent().equals(vendor))
                .sorted(Comparator.comparing(ActiveLimit::until))
                .toList();
    }

    /** Returns the limits that no longer stop a call, although the reset that they named is still to come. */
    public List<ActiveLimit> lapsed(Instant now) {
        return allActive(Instant.MIN).stream()
                .filter(limit -> !limit.paid() && !limit.until().isAfter(now))
                .filter(limit -> limit.resetsAt() != null && limit.resetsAt().isAfter(now))
                .toList();
    }

    /** Forgets a {@link #lapsed} limit of this target, which has answered since. */
    public void forgetLapsed(Target target, Instant now) throws IOException {
        if (hasRefusedSinceReset(target, now) && active(target, now).isEmpty()) {
            Files.deleteIfExists(limitFile(target, false));
        }
    }

    /** Forgets every limit but the stops at paid usage. */
    public void forgetOrdinary() throws IOException {
        for (ActiveLimit limit : allActive(Instant.MIN)) {
            Files.deleteIfExists(limitFile(limit.target(), false));
        }
    }

    /** Stores the reported caps. A report may cover only some windows, and the others then keep their last figure. */
    public void saveCaps(List<CapUse> reported, Instant now) throws IOException {
        Map<String, CapRecord> byWindow = new TreeMap<>();
        Stream.concat(caps(now).stream(), reported.stream())
                .forEach(cap -> byWindow.put(cap.window(), CapRecord.of(cap)));
        List<String> carriedOver = new ArrayList<>(byWindow.keySet());
        reported.forEach(cap -> carriedOver.remove(cap.window()));
        RecordFiles.write(
                capsFile(), new CapsFile(RecordFiles.FORMAT, List.copyOf(byWindow.values()), now, carriedOver));
    }

    /** Returns only those caps whose own figure was reported after this time. */
    public List<CapUse> reportedAfter(Instant time) {
        return RecordFiles.readOrSkip(capsFile(), CapsFile.class).stream()
                .filter(file -> file.readAt() != null && file.readAt().isAfter(time))
                .flatMap(file -> file.caps().stream()
                        .filter(cap -> file.carriedOver() == null
                                || !file.carriedOver().contains(cap.window())))
                .map(CapRecord::read)
                .toList();
    }

    public List<CapUse> caps(Instant now) {
        return reading().capsAt(now);
    }

    public Reading reading() {
        return RecordFiles.readOrSkip(capsFile(), CapsFile.class)
                .map(file ->
                        new Reading(file.caps().stream().map(CapRecord::read).toList(), file.readAt()))
                .orElseGet(() -> new Reading(List.of(), null));
    }

    /** Notes that the agent was asked for its caps, and gave none. */
    public void saveFailedReading(Instant now) throws IOException {
        RecordFiles.write(silenceFile(), new SilenceFile(RecordFiles.FORMAT, now));
    }

    public Optional<Instant> lastFailedReading() {
        return RecordFiles.readOrSkip(silenceFile(), SilenceFile.class).map(SilenceFile::askedAt);
    }

    /** Notes a sign that the account may be logged out, or that it has turned out not to be. */
    public void doubtLogin(boolean doubted) throws IOException {
        if (doubted) {
            PrivateFiles.replace(loginDoubt(), new byte[0]);
        } else {
            Files.deleteIfExists(loginDoubt());
        }
    }

    public boolean isLoginDoubted() {
        return Files.exists(loginDoubt());
    }

    /** Deletes the account's caps and limits. */
    public void forget() throws IOException {
        Files.deleteIfExists(capsFile());
        for (Path file : RecordFiles.in(directory.resolve("limits"))) {
            if (active(file, Instant.MIN)
                    .filter(limit -> limit.target().agent().equals(vendor))
                    .isPresent()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private static Optional<ActiveLimit> active(Path file, Instant now) {
        return RecordFiles.readOrSkip(file, LimitFile.class)
                .map(LimitFile::limit)
                .filter(limit -> limit.until().isAfter(now))
                .map(limit -> new ActiveLimit(
                        limit.target().read(), limit.until(), limit.resetsAt(), Boolean.TRUE.equals(limit.paid())));
    }

    /**
     * A limit that is set to avoid paid usage has a file of its own, so that an ordinary limit, which ends sooner,
     * can't replace it.
     */
    private Path limitFile(Target target, boolean paid) {
        String name = SafeNames.of(target.toString().toLowerCase(Locale.ROOT)) + (paid ? "-paid" : "");
        return directory.resolve("limits/" + name + ".json");
    }

    private Path capsFile() {
        return directory.resolve("caps/" + vendor + ".json");
    }

    private Path silenceFile() {
        return directory.resolve("caps-unanswered/" + vendor + ".json");
    }

    private Path loginDoubt() {
        return directory.resolve("caps-unanswered/" + vendor + ".login");
    }
}
