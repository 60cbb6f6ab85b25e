package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;

/** Finds a conversation's file, and streams it into a {@link ConversationCollector}. */
public final class ConversationFinder {
    private static final int MAX_LINE_BYTES = 16 << 20;
    private static final Pattern NAME = Pattern.compile(".*\\.jsonl(?:\\.zst)?");

    /** A host writes each message to its file a moment after it was sent, so a reader waits up to this long. */
    private static final Duration WRITING_PATIENCE = Duration.ofSeconds(3);

    private final Vendors vendors;
    private final Agents agents;
    private final Environment environment;
    private final SessionStore sessions;
    private final JobStore jobs;
    private final Redaction redaction;

    /** A conversation's file, with the environment that selects the login whose folder holds it. */
    private record Saved(Vendor host, Environment login, Path file, long changed) {}

    public ConversationFinder(
            Vendors vendors,
            Agents agents,
            Environment environment,
            SessionStore sessions,
            JobStore jobs,
            Redaction redaction) {
        this.vendors = vendors;
        this.agents = agents;
        this.environment = environment;
        this.sessions = sessions;
        this.jobs = jobs;
        this.redaction = redaction;
    }

    /** The hosts whose conversations can be read. */
    List<String> hosts() {
        return vendors.all().stream()
                .filter(vendor ->
                        vendor.host() != null && vendor.host().conversations().isPresent())
                .map(vendor -> vendor.descriptor().name())
                .toList();
    }

    /**
     * Reads the conversation with that id, or else the latest. It is looked for from the directory up to its repository's
     * root, and with every host unless one is named.
     */
    UserConversation find(@Nullable String host, Path start, @Nullable String id) throws IOException {
        List<Vendor> hosts = host == null ? hosts().stream().map(this::vendor).toList() : List.of(vendor(host));
        Stream<Path> upwards = Repositories.projectRoot(start, environment.userHome()).stream()
                .flatMap(root -> Folders.upFrom(start).takeWhile(folder -> folder.startsWith(root)));
        for (Path directory :
                Stream.concat(Stream.of(start), upwards).distinct().toList()) {
            Optional<UserConversation> found = latest(hosts, directory, id);
            if (found.isPresent()) {
                if (id == null) {
                    requireLatest(found.get(), hosts, start);
                }
                return found.get();
            }
        }
        Optional<String> cause = firstCause(
                hosts, start, (files, login) -> files.whyMissing(start, Objects.requireNonNullElse(id, ""), login));
        if (cause.isPresent()) {
            throw new Refusal(cause.get());
        }
        String unplaced = id == null
                ? unplacedSince(0, hosts, start).map(sentence -> " " + sentence).orElse("")
                : "";
        throw new Refusal("There is no conversation " + (id == null ? "" : "\"" + Excerpts.oneLine(id, 80) + "\" ")
                + "with "
                + Excerpts.listed(
                        hosts.stream().map(each -> each.descriptor().title()).toList(), "or") + " in " + start
                + ". Run this in the directory where you had it"
                + (host == null ? "." : ", or name another host with --from.")
                + unplaced);
    }

    /** A newer file that can't be placed may be the conversation that the user means. */
    private void requireLatest(UserConversation found, List<Vendor> hosts, Path start) throws IOException {
        Optional<String> cause = unplacedSince(found.file().toFile().lastModified(), hosts, start);
        if (cause.isPresent()) {
            throw new Refusal(
                    cause.get() + " It is newer than the latest conversation that was found here. To take that"
                            + " one, add --session " + Excerpts.oneLine(found.id(), 80) + ".");
        }
    }

    private Optional<String> unplacedSince(long time, List<Vendor> hosts, Path start) throws IOException {
        return firstCause(hosts, start, (files, login) -> files.unplacedSince(time, login));
    }

    /** Puts the question to each login of each host, until one of them names a cause. */
    private Optional<String> firstCause(
            List<Vendor> hosts, Path start, IOBiFunction<ConversationFiles, Environment, Optional<String>> question)
            throws IOException {
        for (Vendor host : hosts) {
            for (Environment login : loginsOf(host, start)) {
                Optional<String> cause = question.apply(files(host), login);
                if (cause.isPresent()) {
                    return cause;
                }
            }
        }
        return Optional.empty();
    }

    /** Reads a conversation that is going on, as soon as its file holds its newest row. It may have no file yet. */
    UserConversation live(LiveConversation live) throws IOException, InterruptedException {
        Vendor host = vendor(live.host());
        Deadline deadline = Deadline.after(WRITING_PATIENCE, environment.steadyClock());
        Reading reading = new Reading(host, environment, live.directory(), live.lastRow());
        for (long size = 0; ; Thread.sleep(50)) {
            if (Files.isRegularFile(live.file()) && Files.size(live.file()) != size) {
                size = Files.size(live.file());
                reading = new Reading(host, environment, live.directory(), live.lastRow()).of(live.file());
            }
            if (reading.isComplete || deadline.hasPassed()) {
                UserConversation found =
                        whole(host, environment, live.id(), live.directory(), live.file(), reading.collected);
                Optional.ofNullable(live.planning()).ifPresent(found.collected()::setPlanning);
                return found;
            }
        }
    }

    /**
     * A conversation that a script started is taken only if nobody typed one. One of our own sessions is taken only by
     * its id.
     */
    private Optional<UserConversation> latest(List<Vendor> hosts, Path directory, @Nullable String id)
            throws IOException {
        List<Saved> newestFirst = new ArrayList<>();
        for (Vendor host : hosts) {
            for (Environment login : loginsOf(host, directory)) {
                files(host).in(directory, login).stream()
                        .filter(file ->
                                NAME.matcher(String.valueOf(file.getFileName())).matches() && Files.isRegularFile(file))
                        .filter(file -> id == null || files(host).idOf(file).equals(id))
                        .forEach(file -> newestFirst.add(
                                new Saved(host, login, file, file.toFile().lastModified())));
            }
        }
        newestFirst.sort(Comparator.<Saved, Boolean>comparing(
                        saved -> files(saved.host()).isArchived(saved.file()))
                .thenComparing(Comparator.comparingLong(Saved::changed).reversed()));
        Optional<UserConversation> scripted = Optional.empty();
        for (Saved saved : newestFirst) {
            Vendor host = saved.host();
            Path file = saved.file();
            if (!files(host).mayBeOf(directory, file)
                    || (id == null && sessions.find(files(host).idOf(file)).isPresent())) {
                continue;
            }
            ConversationCollector collected = new Reading(host, saved.login(), directory, "").of(file).collected;
            if (collected.isEmpty()
                    || !wasHeldIn(directory, collected)
                    || (id == null && belongsToAnotherDirectory(host, directory, file, collected))) {
                continue;
            }
            Optional<UserConversation> found = Optional.of(whole(
                    host, saved.login(), files(host).idOf(file), whereItWent(directory, collected), file, collected));
            if (collected.isTyped()) {
                return found;
            }
            scripted = scripted.isPresent() ? scripted : found;
        }
        return scripted;
    }

    /** A conversation that has moved to another worktree of the repository has its work there, so it goes on there. */
    private static Path whereItWent(Path directory, ConversationCollector collected) {
        Optional<Path> repository = Repositories.top(directory).map(Repositories::mainWorkTree);
        return collected
                .movedTo()
                .map(File::new)
                .filter(moved -> moved.isAbsolute() && moved.isDirectory())
                .map(moved -> Folders.real(moved.toPath()))
                .filter(moved -> moved.startsWith(directory)
                        || (repository.isPresent()
                                && Repositories.top(moved)
                                        .map(Repositories::mainWorkTree)
                                        .equals(repository)))
                .orElse(directory);
    }

    /** A host keeps its conversations with its login, so those of the directory's own account count beside the inherited one's. */
    private List<Environment> loginsOf(Vendor host, Path directory) {
        if (host.descriptor().loginFolder() == null || host.agent() == null) {
            return List.of(environment);
        }
        Agent inherited = agents.named(host.descriptor().name());
        Agent own = agents.of(new Target(inherited.name(), null), null, directory);
        return own.account().isSameLogin(inherited.account())
                ? List.of(environment)
                : List.of(environment, own.cli().environment());
    }

    /**
     * Adds the places that the conversation's subagents and jobs touched, since their findings came back into it. So did
     * those of an earlier conversation that it began from.
     */
    private UserConversation whole(
            Vendor host, Environment login, String id, Path directory, Path file, ConversationCollector collected)
            throws IOException {
        TouchedPlaces places = collected.places();
        List<Path> chain = new ArrayList<>(List.of(file));
        for (int next = 0; next < chain.size(); next++) {
            Path conversation = chain.get(next);
            if (!Files.isRegularFile(conversation)) {
                continue;
            }
            List<Path> sources = new ArrayList<>(files(host).subagentsOf(conversation, login));
            if (next > 0) {
                sources.add(conversation);
            }
            for (Path source : sources) {
                places.workedIn(directory.toString());
                try (InputStream in = files(host).rowsOf(source)) {
                    LineReader.read(in, MAX_LINE_BYTES, new Reading(host, login, places, ""));
                }
            }
            places.earlierConversations().stream()
                    .filter(earlier -> !chain.contains(earlier))
                    .forEach(chain::add);
        }
        collected.places().jobs().stream()
                .filter(JobStore::isId)
                .flatMap(job -> jobs.summary(job).stream().map(JobState::outcome))
                .flatMap(job -> Stream.concat(Stream.ofNullable(job.directory()), job.subject().sources().stream()))
                .forEach(folder -> collected.places().path(folder.toString()));
        return new UserConversation(host.descriptor(), id, directory, file, collected);
    }

    /**
     * True if the paths in the file show that it belongs to another folder that the host files under the same name.
     * When they show neither, the user has to choose.
     */
    private static boolean belongsToAnotherDirectory(
            Vendor host, Path directory, Path file, ConversationCollector collected) {
        List<Path> others = files(host).lookAlikes(directory);
        boolean namesOwn = collected.places().spellsOut(directory);
        if (!others.isEmpty() && namesOwn == others.stream().anyMatch(collected.places()::spellsOut)) {
            String id = Excerpts.oneLine(files(host).idOf(file), 80);
            throw new Refusal(host.descriptor().title() + " keeps the conversations of " + directory + " and "
                    + others.get(0)
                    + " together, and the latest one doesn't show in which you had it. To look at it, run"
                    + " this again with --print --session " + id + ". If it is the right one, leave out --print.");
        }
        return !others.isEmpty() && !namesOwn;
    }

    /**
     * A host may file two directories, such as a-b and a/b, in one folder, so the file itself must say where it was
     * held.
     */
    private static boolean wasHeldIn(Path directory, ConversationCollector collected) {
        return collected.directories().isEmpty() || collected.directories().contains(directory.toString());
    }

    Host host(String name) {
        return Objects.requireNonNull(vendor(name).host());
    }

    private Vendor vendor(String host) {
        return vendors.all().stream()
                .filter(vendor -> vendor.descriptor().name().equals(host) && hosts().contains(host))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        "Only a conversation with " + Excerpts.listed(hosts(), "or") + " can be handed off."));
    }

    private static ConversationFiles files(Vendor vendor) {
        return Objects.requireNonNull(vendor.host()).conversations().orElseThrow();
    }

    /** One pass over a file. */
    private final class Reading implements LineReader.Handler {
        private final ConversationCollector collected;
        private final Vendor host;
        private final Environment login;
        private final Predicate<JsonView> rows;
        private final String lastRow;
        private boolean isComplete;
        private boolean knewAny;

        Reading(Vendor host, Environment login, Path directory, String lastRow) {
            this(host, login, new TouchedPlaces(directory, environment), lastRow);
        }

        Reading(Vendor host, Environment login, TouchedPlaces places, String lastRow) {
            this.collected = new ConversationCollector(redaction, places);
            this.host = host;
            this.login = login;
            this.rows = files(host).reader(collected, login);
            this.lastRow = lastRow;
            this.isComplete = lastRow.isEmpty();
        }

        Reading of(Path file) throws IOException {
            try (InputStream in = files(host).open(file, login)) {
                LineReader.read(in, MAX_LINE_BYTES, this);
            } catch (IOException e) {
                throw new Refusal("The conversation in " + file + " can't be read: " + Step.describe(e)
                        + ". Fix that, or pick another conversation with --session.");
            }
            if (collected.rows() > 0 && collected.isEmpty() && (!knewAny || collected.hasHostsReply())) {
                throw new Refusal("No message of yours could be read from " + file + ". It is damaged or not UTF-8, or "
                        + host.descriptor().title()
                        + " has changed its format. Update agent-bridge, or pick another conversation with --session.");
            }
            return this;
        }

        @Override
        public void line(byte[] bytes, int offset, int length) {
            // Two rows share a line if the host was killed just before it wrote a line break.
            JsonView row = JsonView.of(bytes, offset, length);
            do {
                read(row);
                row = row.following();
            } while (row.isObject());
        }

        private void read(JsonView row) {
            // A half-written last line is not counted, so that it counts as new once it is whole.
            if (row.isObject() || !knewAny) {
                collected.nextRow();
            }
            knewAny |= rows.test(row);
            isComplete |= row.get("uuid").is(lastRow);
        }

        @Override
        public void tooLong(String head) {
            collected.nextRow();
        }
    }
}
