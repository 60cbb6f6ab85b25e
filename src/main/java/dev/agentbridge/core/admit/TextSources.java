package dev.agentbridge.core.admit;

import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Visits;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds the folders that a text came from and that have rules of their own. Those rules also bind whoever reads the
 * text later.
 */
public final class TextSources {

    private final RulesFiles rulesFiles;

    public TextSources(RulesFiles rulesFiles) {
        this.rulesFiles = rulesFiles;
    }

    /** Returns such folders among those that a conversation visited. */
    public List<Path> of(Visits visits, Path directory) {
        return foldersOf(rulesFilesMet(visits, rulesFiles::filesBelow), directory);
    }

    /**
     * Returns such folders among those that a job's agent visited. A path in a copy counts as the workspace's. The
     * job's own directory was searched when the job arrived, so it is not searched again.
     */
    public List<Path> of(Visits visits, Brief brief, DataRules onArrival) {
        Relocation copy = brief.relocation();
        UnaryOperator<Path> original = path -> copy != null && path.startsWith(copy.copy())
                ? copy.original().resolve(copy.copy().relativize(path))
                : path;
        Visits inOriginal = new Visits(
                visits.folders().stream().map(original).toList(),
                visits.searched().stream().map(original).toList());
        return foldersOf(
                rulesFilesMet(
                        inOriginal,
                        tree -> tree.startsWith(brief.origin())
                                ? onArrival.below().stream()
                                        .map(Rules::file)
                                        .filter(file -> file.startsWith(tree))
                                        .toList()
                                : filesBelowIfFewEnough(tree)),
                brief.origin());
    }

    /** The agent has finished, and its answer must not be lost because the tree is too large to search. */
    private List<Path> filesBelowIfFewEnough(Path tree) {
        try {
            return rulesFiles.filesBelow(tree);
        } catch (Refusal tooLarge) {
            return List.of();
        }
    }

    private Stream<Path> rulesFilesMet(Visits visits, Function<Path, List<Path>> below) {
        return Stream.concat(
                visits.folders().stream()
                        .flatMap(Folders::upFrom)
                        .distinct()
                        .flatMap(folder -> rulesFiles.fileOf(folder).stream()),
                visits.searched().stream().map(below).flatMap(List::stream));
    }

    /** Leaves out the directory and the folders above it, whose rules bind any job there anyway. */
    private static List<Path> foldersOf(Stream<Path> files, Path directory) {
        return files.map(file -> Objects.requireNonNull(file.getParent()))
                .filter(folder -> !directory.startsWith(folder))
                .distinct()
                .toList();
    }
}
