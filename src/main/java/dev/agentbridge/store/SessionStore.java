package dev.agentbridge.store;

import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The conversations that can be continued, shared by all of the user's servers. */
public final class SessionStore {

    private final Path stateDirectory;

    public SessionStore(Path stateDirectory) {
        this.stateDirectory = stateDirectory;
    }

    record SessionFile(
            Integer format,
            SessionRecord session,
            @Nullable String requestedModel,
            @Nullable String isolatedJob,
            @Nullable List<Path> sources,
            @Nullable Path loginFolder,
            @Nullable PlaceRecord place) {
        Session read() {
            return new Session(
                    session.id,
                    new Account(session.agent, loginFolder),
                    session.directory,
                    session.model,
                    requestedModel,
                    session.createdAt,
                    session.lastUsedAt,
                    session.turns,
                    session.costUsd,
                    isolatedJob,
                    Objects.requireNonNullElse(sources, List.of()),
                    place == null
                            ? Session.Place.UNKNOWN
                            : new Session.Place(place.folder, place.behind, place.otherJobs));
        }
    }

    record PlaceRecord(@Nullable Path folder, boolean behind, List<String> otherJobs) {}

    record SessionRecord(
            String id,
            String agent,
            Path directory,
            @Nullable String model,
            Instant createdAt,
            Instant lastUsedAt,
            int turns,
            double costUsd) {}

    public Optional<Session> find(String id) {
        return read(file(id, ".json"));
    }

    public void save(Session session) throws IOException {
        SessionRecord record = new SessionRecord(
                session.id(),
                session.agent(),
                session.directory(),
                session.model(),
                session.createdAt(),
                session.lastUsedAt(),
                session.turns(),
                session.costUsd());
        Session.Place place = session.place();
        RecordFiles.write(
                file(session.id(), ".json"),
                new SessionFile(
                        RecordFiles.FORMAT,
                        record,
                        session.requestedModel(),
                        session.isolatedJob(),
                        session.sources().isEmpty() ? null : session.sources(),
                        session.account().loginFolder(),
                        place.equals(Session.Place.UNKNOWN)
                                ? null
                                : new PlaceRecord(place.folder(), place.isBehind(), place.otherJobs())));
    }

    public void delete(String id) throws IOException {
        Files.deleteIfExists(file(id, ".json"));
    }

    /** Returns the file that a job locks while it uses the session. */
    public Path lockFile(String id) {
        return file(id, ".lock");
    }

    public List<Session> newest(int most) {
        record Dated(Path file, long changed) {}
        return RecordFiles.in(stateDirectory.resolve("sessions")).stream()
                .map(file -> new Dated(file, file.toFile().lastModified()))
                .sorted(Comparator.comparingLong(Dated::changed).reversed())
                .flatMap(dated -> read(dated.file()).stream())
                .limit(most)
                .sorted(Comparator.comparing(Session::lastUsedAt).reversed())
                .toList();
    }

    private static Optional<Session> read(Path file) {
        return RecordFiles.readOrSkip(file, SessionFile.class).map(SessionFile::read);
    }

    private Path file(String id, String suffix) {
        return stateDirectory.resolve("sessions/" + SafeNames.of(id) + suffix);
    }
}
