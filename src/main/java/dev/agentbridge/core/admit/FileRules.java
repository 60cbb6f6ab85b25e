package dev.agentbridge.core.admit;

import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PathPatterns;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.secret.SecretFiles;
import dev.agentbridge.vendor.Agent;
import dev.agentbridge.vendor.Denial;
import dev.agentbridge.vendor.host.TouchedPlaces;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says of each file whether one reader may get its content. Each folder's settings are read once, when first needed. */
final class FileRules {
    /**
     * Whoever is to get the text.
     *
     * @param agent the agent that we start; null for text that goes back to the host
     * @param deniers the agent and the hosts, since what the user has denied to any of them is withheld
     */
    record Reader(@Nullable Agent agent, @Nullable String model, List<Agent> deniers) {}

    private record Guard(Withheld.Reason reason, Path rule, Predicate<Path> covers) {}

    /** What the settings in a folder and above it say. {@code closed} is set when nothing in it may go. */
    private record Folder(@Nullable Withheld closed, List<Guard> guards) {}

    private final Reader reader;
    private final RulesFiles rulesFiles;
    private final DataRules onArrival;
    private final Path directory;
    private final Path root;
    private final Path home;
    private final Map<Path, Folder> folders = new HashMap<>();
    private final Map<Path, List<Rules>> searches = new HashMap<>();

    /** The rules on arrival still count after an agent has deleted or changed their file. */
    FileRules(Reader reader, RulesFiles rulesFiles, DataRules onArrival, Path directory) {
        this.reader = reader;
        this.rulesFiles = rulesFiles;
        this.onArrival = onArrival;
        this.directory = directory;
        this.home = Folders.real(rulesFiles.environment().userHome());
        this.root = Repositories.projectRoot(directory, home).orElse(directory);
    }

    Path directory() {
        return directory;
    }

    /** The top of the repository around the directory, or else the directory. */
    Path root() {
        return root;
    }

    /** Throws a {@link Refusal} if any settings that bind the directory can't be read. */
    void requireReadable() {
        folder(directory);
    }

    /** A link is judged both by its own name and by the file to which it leads. */
    Optional<Withheld> ofFileOrTarget(Path file) {
        return ofFile(Folders.realParents(file)).or(() -> ofFile(Folders.real(file)));
    }

    /** The folders above {@code file} are real. The file need not exist. */
    Optional<Withheld> ofFile(Path file) {
        Path parent = Objects.requireNonNullElse(file.getParent(), file);
        Optional<Withheld> closed = ofFolder(parent);
        if (closed.isPresent()) {
            return closed;
        }
        for (Guard guard : folder(parent).guards()) {
            if (guard.covers().test(file)) {
                return Optional.of(new Withheld(file, guard.reason(), guard.rule()));
            }
        }
        return SecretFiles.looksLikeStore(file.startsWith(root) ? root.relativize(file) : file)
                ? Optional.of(new Withheld(file, Withheld.Reason.SECRET_STORE, null))
                : Optional.empty();
    }

    /** Present when the rules keep the agent from all of this folder. */
    Optional<Withheld> ofFolder(Path folder) {
        return Optional.ofNullable(folder(folder).closed()).or(() -> outsideRoots(folder));
    }

    /** The same for the repositories below a folder, which a search from there would reach. */
    Optional<Withheld> below(Path folder) {
        return rulesBelow(folder).stream()
                .flatMap(rules -> closedBy(rules).stream())
                .findFirst();
    }

    /** Leaves out the directory and the folders above it, whose rules bind any job there anyway. */
    List<Path> foldersWithRules(TouchedPlaces places) {
        return Stream.concat(
                        places.folders().stream()
                                .flatMap(Folders::upFrom)
                                .distinct()
                                .flatMap(folder -> rulesFiles.in(folder).stream()),
                        places.searched().stream().flatMap(folder -> rulesBelow(folder).stream()))
                .map(rules -> Objects.requireNonNull(rules.file().getParent()))
                .filter(folder -> !directory.startsWith(folder))
                .distinct()
                .toList();
    }

    private List<Rules> rulesBelow(Path folder) {
        return searches.computeIfAbsent(folder, rulesFiles::below);
    }

    /** A host's own notes and temporary files are in no repository, and nobody lists them as a root. */
    private Optional<Withheld> outsideRoots(Path folder) {
        return reader.agent() == null || onArrival.allowsDirectory(folder)
                ? Optional.empty()
                : Repositories.projectRoot(folder, home)
                        .map(any -> new Withheld(
                                folder,
                                Withheld.Reason.OUTSIDE_ROOTS,
                                onArrival.user().file()));
    }

    private Folder folder(Path path) {
        Folder known = folders.get(path);
        if (known == null) {
            Path parent = path.getParent();
            known = read(path, parent == null ? new Folder(null, usersDenials()) : folder(parent));
            folders.put(path, known);
        }
        return known;
    }

    private Folder read(Path path, Folder above) {
        List<Rules> own = Stream.concat(
                        Stream.concat(onArrival.repository().stream(), onArrival.below().stream())
                                .filter(rules -> path.equals(rules.file().getParent())),
                        rulesFiles.in(path).stream())
                .toList();
        List<Guard> guards = new ArrayList<>(above.guards());
        Stream.concat(own.stream(), anchorsUsersPatterns(path) ? Stream.of(onArrival.user()) : Stream.empty())
                .filter(rules -> !rules.withhold().isEmpty())
                .forEach(rules -> guards.add(new Guard(
                        Withheld.Reason.PATTERN, rules.file(), PathPatterns.of(path, rules.withhold())::matches)));
        reader.deniers().forEach(denier -> denier.denialsIn(path).forEach(denial -> guards.add(guard(denial))));
        Optional<Withheld> closed = Optional.ofNullable(above.closed())
                .or(() ->
                        own.stream().flatMap(rules -> closedBy(rules).stream()).findFirst());
        return new Folder(closed.orElse(null), guards);
    }

    /** The user's patterns start at the top of each repository, and at the home directory for a file that is in none. */
    private boolean anchorsUsersPatterns(Path folder) {
        return !onArrival.user().withhold().isEmpty()
                && (folder.equals(root) || folder.equals(home) || Repositories.isTop(folder));
    }

    private List<Guard> usersDenials() {
        return reader.deniers().stream()
                .flatMap(denier -> denier.usersDenials(directory).stream())
                .map(FileRules::guard)
                .toList();
    }

    private Optional<Withheld> closedBy(Rules rules) {
        Agent agent = reader.agent();
        Path place = Objects.requireNonNull(rules.file().getParent());
        if (agent != null && !rules.allows(agent.name())) {
            return Optional.of(new Withheld(place, Withheld.Reason.AGENT_FORBIDDEN, rules.file()));
        }
        return agent != null
                        && rules.requireZdr()
                        && agent.retentionDoubt(reader.model()).isPresent()
                ? Optional.of(new Withheld(place, Withheld.Reason.RETAINS_DATA, rules.file()))
                : Optional.empty();
    }

    private static Guard guard(Denial denial) {
        return new Guard(Withheld.Reason.DENIED, denial.source(), denial.covers());
    }
}
