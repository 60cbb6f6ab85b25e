package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PathPatterns;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.secret.SecretFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides for each file whether one reader may get its content. Each folder's settings are read once, when first
 * needed.
 */
final class FileRules {
    /**
     * Whoever is to get the text.
     *
     * @param agent the agent that we start; null for text that goes back to the host
     * @param deniers the agent and the hosts, since what the user has denied to any of them is withheld
     */
    record Reader(@Nullable Agent agent, @Nullable String model, List<Agent> deniers) {}

    private record Guard(Withheld.Reason reason, Path source, Predicate<Path> covers) {}

    private final Reader reader;
    private final RulesFiles rulesFiles;
    private final DataRules onArrival;
    private final Path directory;
    private final Path root;
    private final Path home;
    private final Map<Path, List<Rules>> ownRules = new HashMap<>();
    private final Map<Path, List<Guard>> guards = new HashMap<>();
    private final Map<Path, List<Rules>> searches = new HashMap<>();
    private final Map<Path, Optional<Withheld>> closedFolders = new HashMap<>();
    private @Nullable Map<Path, Withheld> linkTargets;

    /**
     * The rules as they were when the job arrived still count, even after an agent has deleted or changed their file.
     */
    FileRules(Reader reader, RulesFiles rulesFiles, DataRules onArrival, Path directory, Path userHome) {
        this.reader = reader;
        this.rulesFiles = rulesFiles;
        this.onArrival = onArrival;
        this.directory = directory;
        this.home = Folders.real(userHome);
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
        guardsOf(directory);
    }

    /** A link is judged both by its own name and by the file to which it leads. */
    Optional<Withheld> ofFileOrTarget(Path file) {
        return ofFile(Folders.realParents(file)).or(() -> ofFile(Folders.real(file)));
    }

    /**
     * Returns why this file is withheld, if it is. The file need not exist, but the folders above it must be real
     * paths.
     */
    Optional<Withheld> ofFile(Path file) {
        return byName(file).or(() -> Optional.ofNullable(linkTargets().get(file)));
    }

    /** A project's {@code .env} is often a link to a file whose own name looks harmless. */
    private Map<Path, Withheld> linkTargets() {
        if (linkTargets == null) {
            Map<Path, Withheld> targets = new HashMap<>();
            for (Path folder : new LinkedHashSet<>(List.of(root, directory))) {
                for (Path link : WithheldContents.entriesOf(folder)) {
                    Path target = Files.isSymbolicLink(link) ? Folders.real(link) : link;
                    if (!target.equals(link)
                            && !SecretFiles.isSample(target)
                            && byName(link).isPresent()) {
                        targets.put(target, new Withheld(target, Withheld.Reason.LINKED, link));
                    }
                }
            }
            linkTargets = targets;
        }
        return linkTargets;
    }

    private Optional<Withheld> byName(Path file) {
        Path parent = Objects.requireNonNullElse(file.getParent(), file);
        Optional<Withheld> closed = ofFolder(parent);
        if (closed.isPresent()) {
            return closed;
        }
        for (Guard guard : guardsOf(parent)) {
            if (guard.covers().test(file)) {
                return Optional.of(new Withheld(file, guard.reason(), guard.source()));
            }
        }
        return SecretFiles.looksLikeStore(file.startsWith(root) ? root.relativize(file) : file)
                ? Optional.of(new Withheld(file, Withheld.Reason.SECRET_STORE, null))
                : Optional.empty();
    }

    /** Returns why the agent is kept from this whole folder, if it is. */
    Optional<Withheld> ofFolder(Path folder) {
        Optional<Withheld> known = closedFolders.get(folder);
        if (known == null) {
            known = Folders.upFrom(folder)
                    .flatMap(at -> rulesIn(at).stream())
                    .flatMap(rules -> closedBy(rules).stream())
                    .reduce((inner, outer) -> outer)
                    .or(() -> outsideRoots(folder));
            closedFolders.put(folder, known);
        }
        return known;
    }

    /** Returns why the agent is kept from some repository below this folder, which a search from there would reach. */
    Optional<Withheld> below(Path folder) {
        return rulesBelow(folder).stream()
                .flatMap(rules -> closedBy(rules).stream())
                .findFirst();
    }

    private List<Rules> rulesBelow(Path folder) {
        return searches.computeIfAbsent(folder, rulesFiles::below);
    }

    /**
     * Only repositories are held to {@code allowed_roots}. Nobody would list the folders of a host's own notes and
     * temporary files there, or those of installed tools.
     */
    private Optional<Withheld> outsideRoots(Path folder) {
        return reader.agent() == null || onArrival.allowsDirectory(folder)
                ? Optional.empty()
                : Repositories.projectRoot(folder, home)
                        .filter(top -> !holdsAnInstalledTool(top))
                        .map(any -> new Withheld(
                                folder,
                                Withheld.Reason.OUTSIDE_ROOTS,
                                onArrival.user().file()));
    }

    /** Version managers such as nvm, and Homebrew, are installed as git repositories. */
    private boolean holdsAnInstalledTool(Path top) {
        return (top.startsWith(home) && home.relativize(top).toString().startsWith("."))
                || top.toString().matches("(?i).*/(homebrew|\\.linuxbrew)(/.*)?");
    }

    /** Returns a test for each pattern and denial that is set in this folder or above it. */
    private List<Guard> guardsOf(Path folder) {
        List<Guard> known = guards.get(folder);
        if (known != null) {
            return known;
        }
        Path parent = folder.getParent();
        List<Guard> all = new ArrayList<>(parent == null ? usersDenials() : guardsOf(parent));
        Stream.concat(
                        rulesIn(folder).stream(),
                        anchorsUsersPatterns(folder) ? Stream.of(onArrival.user()) : Stream.empty())
                .filter(rules -> !rules.withhold().isEmpty())
                .forEach(rules -> all.add(new Guard(
                        Withheld.Reason.PATTERN, rules.file(), PathPatterns.of(folder, rules.withhold())::matches)));
        reader.deniers().forEach(denier -> denier.denialsIn(folder).forEach(denial -> all.add(guard(denial))));
        guards.put(folder, all);
        return all;
    }

    private List<Rules> rulesIn(Path folder) {
        return ownRules.computeIfAbsent(
                folder,
                any -> Stream.concat(
                                Stream.concat(onArrival.repository().stream(), onArrival.below().stream())
                                        .filter(rules ->
                                                folder.equals(rules.file().getParent())),
                                rulesFiles.in(folder).stream())
                        .toList());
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
