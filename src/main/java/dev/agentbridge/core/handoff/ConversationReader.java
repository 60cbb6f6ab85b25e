package dev.agentbridge.core.handoff;

import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.json.LongStrings;
import dev.agentbridge.model.Deadline;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.JobState;
import dev.agentbridge.store.JobStore;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.LineReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a conversation's file, however large it is, into a {@link ConversationCollector}. */
public final class ConversationReader {
    /** A host writes each message to its file a moment after it was sent, so a reader waits up to this long. */
    private static final Duration WRITING_PATIENCE = Duration.ofSeconds(3);

    private final Vendors vendors;
    private final Environment environment;
    private final JobStore jobs;
    private final Redaction redaction;

    public ConversationReader(Vendors vendors, Environment environment, JobStore jobs, Redaction redaction) {
        this.vendors = vendors;
        this.environment = environment;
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

    Host host(String name) {
        return Objects.requireNonNull(vendor(name).host());
    }

    Vendor vendor(String host) {
        return vendors.all().stream()
                .filter(vendor -> vendor.descriptor().name().equals(host) && hosts().contains(host))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        "Only a conversation with " + Excerpts.listed(hosts(), "or") + " can be handed off."));
    }

    static ConversationFiles files(Vendor vendor) {
        return Objects.requireNonNull(vendor.host()).conversations().orElseThrow();
    }

    /** Reads a conversation that is going on, as soon as its file holds its newest row. It may have no file yet. */
    UserConversation live(LiveConversation live) throws IOException, InterruptedException {
        Vendor host = vendor(live.host());
        Deadline deadline = Deadline.after(WRITING_PATIENCE, environment.steadyClock());
        Pass pass = new Pass(host, environment, live.file(), placesIn(live.directory()), live.lastRow());
        for (long size = 0; ; Thread.sleep(50)) {
            if (Files.isRegularFile(live.file()) && Files.size(live.file()) != size) {
                size = Files.size(live.file());
                pass = new Pass(host, environment, live.file(), placesIn(live.directory()), live.lastRow()).run();
            }
            if (pass.isComplete || deadline.hasPassed()) {
                UserConversation found = pass.conversation(live.id(), live.directory());
                Optional.ofNullable(live.planning()).ifPresent(found.collected()::setPlanning);
                return found;
            }
        }
    }

    /** Reads a file as it is now. {@code login} selects the account in whose folder the host has saved it. */
    Pass saved(Vendor host, Environment login, Path file, Path directory) {
        return new Pass(host, login, file, placesIn(directory), "").run();
    }

    private TouchedPlaces placesIn(Path directory) {
        return new TouchedPlaces(directory, environment);
    }

    /** One pass over a file. */
    final class Pass implements LineReader.Handler {
        private final ConversationCollector collected;
        private final Vendor host;
        private final Environment login;
        private final Path file;
        private final Predicate<JsonView> rows;
        private final String lastRow;
        private final List<Long> unreadRows = new ArrayList<>();
        private boolean isComplete;
        private boolean knewAny;

        /** {@code lastRow} is the id of the row that the file must hold to be complete, or is empty. */
        private Pass(Vendor host, Environment login, Path file, TouchedPlaces places, String lastRow) {
            this.collected = new ConversationCollector(redaction, places);
            this.host = host;
            this.login = login;
            this.file = file;
            this.rows = files(host).reader(collected, login);
            this.lastRow = lastRow;
            this.isComplete = lastRow.isEmpty();
        }

        ConversationCollector collected() {
            return collected;
        }

        /** Returns the conversation that the file holds, with every place that its words may have come from. */
        UserConversation conversation(String id, Path directory) throws IOException {
            addPlacesOfRelatedFiles(directory);
            addPlacesOfJobs();
            return new UserConversation(host.descriptor(), id, directory, file, collected, List.copyOf(unreadRows));
        }

        private Pass run() {
            try (InputStream in = files(host).open(file, login)) {
                LineReader.read(in, ConversationFiles.MAX_LINE_BYTES, this);
            } catch (IOException e) {
                throw new Refusal("The conversation in " + file + " can't be read: " + IoErrors.describe(e)
                        + ". Fix that, or pick another conversation with --session.");
            }
            if (collected.isEmpty() && !unreadRows.isEmpty()) {
                throw new Refusal("No message of yours could be read from " + file + ", which has a line that is"
                        + " too large to read. Pick another conversation with --session.");
            }
            if (collected.rows() > 0 && collected.isEmpty() && (!knewAny || collected.hasHostsReply())) {
                throw new Refusal("No message of yours could be read from " + file + ". It is damaged or not UTF-8, or "
                        + host.descriptor().title()
                        + " has changed its format. Update agent-bridge, or pick another conversation with --session.");
            }
            return this;
        }

        /** What a subagent found came back into the conversation, and so did an earlier one that it began from. */
        private void addPlacesOfRelatedFiles(Path directory) throws IOException {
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
                        LineReader.read(
                                in, ConversationFiles.MAX_LINE_BYTES, new Pass(host, login, source, places, ""));
                    }
                }
                places.earlierConversations().stream()
                        .filter(earlier -> !chain.contains(earlier))
                        .forEach(chain::add);
            }
        }

        /** The answers of the jobs that the conversation asked for came back into it too. */
        private void addPlacesOfJobs() {
            collected.places().jobs().stream()
                    .filter(JobStore::isId)
                    .flatMap(job -> jobs.summary(job).stream().map(JobState::outcome))
                    .flatMap(job -> Stream.concat(Stream.ofNullable(job.directory()), job.subject().sources().stream()))
                    .forEach(folder -> collected.places().path(folder.toString()));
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

        /** A message holds the images that the user pasted, and the words beside them must not be lost. */
        @Override
        public int shorten(byte[] bytes, int length) {
            return LongStrings.shorten(bytes, length);
        }

        @Override
        public void tooLong(String head) {
            collected.nextRow();
            unreadRows.add(collected.rows());
        }
    }
}
