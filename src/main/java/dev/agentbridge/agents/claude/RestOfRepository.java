package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether Claude may read the rest of its repository when it starts in a subfolder. Normally it would ask the
 * user first, but nobody is there to answer.
 */
final class RestOfRepository {

    private final AgentRun run;
    private final VendorCli cli;
    private final RunSettings settings;

    RestOfRepository(AgentRun run, VendorCli cli, RunSettings settings) {
        this.run = run;
        this.cli = cli;
        this.settings = settings;
    }

    /**
     * Adds the rules that allow or deny the reads. If Claude may read the whole repository, returns its root, which for
     * an isolated job is in the copy.
     */
    Optional<Path> open() {
        Path directory = run.brief().origin();
        Path root = Repositories.projectOf(directory, cli.environment().userHome());
        if (root.equals(directory) || closeForbiddenFolders(root)) {
            return Optional.empty();
        }
        List<Path> allowed = cli.userRules().allowedRoots();
        if (allowed != null && allowed.stream().map(Folders::real).noneMatch(root::startsWith)) {
            return Optional.empty();
        }
        Restrictions restrictions = settings.restrictions();
        // Once Claude may read a folder, `grep -r` there bypasses any rule. With full access it could do that anyway.
        if (restrictions.blocksReadsOutside()
                || settings.sandbox().hidesPartOf(root)
                || (run.brief().access() != Access.FULL && restrictions.restrictsReading(root))) {
            run.transcript()
                    .note("Claude's settings deny some reads, so it could read only " + run.directory()
                            + ". For the whole repository, start it in " + root + ".");
            return Optional.empty();
        }
        restrictions.allowReading(inRun(root));
        return Optional.of(inRun(root));
    }

    /**
     * Denies reading each folder of the repository whose rules file forbids Claude. Returns true if there is such a
     * folder, or if a rules file can't be read.
     */
    private boolean closeForbiddenFolders(Path root) {
        List<Path> files;
        try {
            files = cli.rulesFiles().below(root).stream()
                    .filter(rules -> !rules.allows(cli.descriptor().name()))
                    .map(Rules::file)
                    .toList();
        } catch (Refusal unreadable) {
            denyGit();
            run.transcript().note("Claude could read only " + run.directory() + ". " + unreadable.getMessage());
            return true;
        }
        for (Path file : files) {
            Path folder = file.resolveSibling("");
            settings.restrictions().deny(new ClaudeRule("Read", "").at(folder, "**"));
            settings.restrictions().deny(new ClaudeRule("Read", "").at(inRun(folder), "**"));
        }
        if (files.stream().anyMatch(file -> Repositories.top(file).equals(Optional.of(root)))) {
            denyGit();
        }
        files.stream()
                .findFirst()
                .ifPresent(file -> run.transcript()
                        .note(file + " forbids claude, so it could not read the rest of the repository."));
        return !files.isEmpty();
    }

    /** From any subfolder, {@code git diff} and {@code git show} print the files of the whole repository. */
    private void denyGit() {
        ToolPermissions.SHELLS.forEach(shell -> settings.restrictions().deny(new ClaudeRule(shell, "git *")));
        run.transcript().note("Claude could not run git, which shows the whole repository from any folder.");
    }

    private Path inRun(Path path) {
        Relocation places = run.brief().relocation();
        return places != null && path.startsWith(places.original()) ? places.inCopy(path) : path;
    }
}
