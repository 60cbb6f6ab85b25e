package dev.agentbridge.core.handoff;

import static dev.agentbridge.core.handoff.ConversationReader.files;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Vendor;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.text.Excerpts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;

/** Finds the saved conversation that a user means, among those of every host and login. */
public final class ConversationFinder {

    private static final Pattern NAME = Pattern.compile(".*\\.jsonl(?:\\.zst)?");

    private final ConversationReader reader;
    private final Agents agents;
    private final Environment environment;
    private final SessionStore sessions;

    /** A conversation's file, with the environment that selects the login whose folder holds it. */
    private record Saved(Vendor host, Environment login, Path file, long changed) {}

    public ConversationFinder(
            ConversationReader reader, Agents agents, Environment environment, SessionStore sessions) {
        this.reader = reader;
        this.agents = agents;
        this.environment = environment;
        this.sessions = sessions;
    }

    /**
     * Reads the conversation with that id, or else the latest. It is looked for from the directory up to its repository's
     * root, and with every host unless one is named.
     */
    UserConversation find(@Nullable String host, Path start, @Nullable String id) throws IOException {
        List<Vendor> hosts =
                host == null ? reader.hosts().stream().map(reader::vendor).toList() : List.of(reader.vendor(host));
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

    /**
     * Refuses if a newer file doesn't say in which directory it was held, since it may be the one that the user means.
     */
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
            ConversationReader.Pass pass = reader.saved(host, saved.login(), file, directory);
            ConversationCollector collected = pass.collected();
            if (collected.isEmpty()
                    || !wasHeldIn(directory, collected)
                    || (id == null && belongsToAnotherDirectory(host, directory, file, collected))) {
                continue;
            }
            Optional<UserConversation> found =
                    Optional.of(pass.conversation(files(host).idOf(file), whereItWent(directory, collected)));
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
}
