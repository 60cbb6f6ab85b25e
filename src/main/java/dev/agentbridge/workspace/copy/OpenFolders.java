package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.OpenFolder;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.workspace.history.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The copies in which people have opened held results. */
public final class OpenFolders {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFolders.class);

    /** These copies have numbers from here on, so that no job is ever lent one. */
    private static final int FIRST_NUMBER = 1_000_000;

    private final Copies copies;
    private final Environment environment;
    private final Path state;

    OpenFolders(Copies copies, Environment environment) {
        this.copies = copies;
        this.environment = environment;
        this.state = environment.stateDirectory();
    }

    /**
     * Puts a held result into a copy that stays until the result has landed, or returns the one that it is in already.
     *
     * @param withheld picks the files whose uncommitted content must stay out of the copy's git repository
     */
    public OpenFolder open(IsolatedResult result, Path directory, Predicate<Path> withheld, Cancellation cancellation) {
        Workspace workspace = Workspace.around(directory, environment.userHome());
        int number = FIRST_NUMBER + Math.floorMod(result.jobId().hashCode(), Integer.MAX_VALUE - FIRST_NUMBER);
        CopyFiles files = CopyFiles.of(workspace.root(), number, state);
        try {
            result.requireWaiting();
            Optional<FileMutex> claim = files.claim();
            while (claim.isEmpty() && !cancellation.await(Copies.POLL)) {
                claim = files.claim();
            }
            List<Path> aliases = Repointing.aliases(workspace.root(), environment, "");
            try (FileMutex held = claim.orElseThrow(() -> new IOException("it was cancelled"))) {
                if (result.openAt().isEmpty()) {
                    copies.requireCopyable(workspace, directory);
                    try (Copy copy = copies.open(files, held, workspace, aliases, "")) {
                        copy.keepOutOfGit(withheld);
                        copy.fillForUser(result, cancellation);
                    }
                }
            }
            Path top = result.openAt().orElseThrow(() -> new IOException("the copy is gone"));
            Path inside = top.resolve(workspace.root().relativize(Folders.real(directory)));
            boolean isBehind = TreeSurvey.hasChanged(
                    workspace.root(), files.requireRecord().fingerprint());
            return new OpenFolder(Files.isDirectory(inside) ? inside : top, top, result.markedInOpenFolder(), isBehind);
        } catch (IOException e) {
            throw new Refusal(
                    "The result of job " + result.jobId() + " can't be opened: " + IoErrors.describe(e) + ".");
        }
    }

    /** Returns the job whose result a person has opened in the folder around this directory. */
    public Optional<String> jobAround(Path directory) {
        try {
            for (CopyFiles files : CopyFiles.all(state)) {
                CopyRecord record =
                        files.number() < FIRST_NUMBER ? null : files.record().orElse(null);
                if (record != null && Folders.real(directory).startsWith(files.tree(Path.of(record.origin())))) {
                    return Optional.ofNullable(record.jobId());
                }
            }
        } catch (IOException e) {
            LOG.debug("The open folders can't be listed", e);
        }
        return Optional.empty();
    }

    /**
     * True for an open folder whose result still waits to land. This also stores the person's edits, so that a result
     * that is being worked on doesn't expire.
     */
    boolean isInUse(CopyFiles files) {
        return files.number() >= FIRST_NUMBER
                && files.record()
                        .map(CopyRecord::jobId)
                        .flatMap(copies::find)
                        .filter(result -> result.standing().canApply())
                        .isPresent();
    }
}
