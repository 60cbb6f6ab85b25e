package dev.agentbridge.workspace.copy;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.CloneProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Heads;
import dev.agentbridge.workspace.history.LockedStore;
import dev.agentbridge.workspace.history.SnapshotStore;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.tree.SnapshotLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends jobs private copies of their workspaces, finds the results that the jobs left, and prunes the copies. */
public final class Copies {
    private static final Logger LOG = LoggerFactory.getLogger(Copies.class);
    static final Duration POLL = Duration.ofMillis(50);

    private final Environment environment;
    private final Git git;
    private final ProcessRunner processes;
    private final ResultTools tools;
    private final Path state;

    /**
     * Describes the job that needs a copy.
     *
     * @param text the task and the check's command, whose paths must be translated to the copy's
     * @param sameCopyAs an earlier job whose copy must be used again, because a CLI may find a session only in the
     *     folder where it began
     */
    public record Wanted(
            Path directory, String text, @Nullable String sameCopyAs) {}

    public Copies(
            Environment environment, Git git, SnapshotLimits limits, ProcessRunner processes, Runnable beforeEachStep) {
        this.environment = environment;
        this.git = git;

        this.processes = processes;
        this.tools = new ResultTools(environment, git, limits, beforeEachStep);
        this.state = environment.stateDirectory();
    }

    /** Waits for one of the workspace's first {@code most} copies to be free. Returns empty if the wait is cancelled. */
    public Optional<Copy> lend(Wanted wanted, int most, Cancellation cancellation, Runnable waiting) {
        Workspace workspace = Workspace.around(wanted.directory(), environment.userHome());
        try {
            requireCopyable(workspace, wanted.directory());
            Optional<IsolatedResult> earlier =
                    wanted.sameCopyAs() == null ? Optional.empty() : read(wanted.sameCopyAs());
            List<Integer> numbers = earlier.isPresent()
                    ? List.of(earlier.get().copyNumber())
                    : IntStream.rangeClosed(1, most).boxed().toList();
            List<Path> aliases = Repointing.aliases(workspace.root(), environment, wanted.text());
            do {
                for (int number : numbers) {
                    CopyFiles files = CopyFiles.of(workspace.root(), number, state);
                    Optional<FileMutex> claim = files.claim();
                    if (claim.isPresent()) {
                        return Optional.of(open(files, claim.get(), workspace, aliases, wanted.text()));
                    }
                }
                waiting.run();
            } while (!cancellation.await(POLL));
            return Optional.empty();
        } catch (IOException e) {
            throw Copy.refusal(workspace, e);
        }
    }

    public OpenFolders openFolders() {
        return new OpenFolders(this, environment);
    }

    /** Lists the jobs whose results wait to land, and those that are still running in a copy. */
    public List<String> jobsWithResults() {
        List<String> jobs = new ArrayList<>();
        try {
            for (SnapshotStore store : SnapshotStore.all(state)) {
                store.folders().stream()
                        .filter(folder -> folder.has(WriteFolder.Part.RESULT))
                        .flatMap(folder -> jobOf(folder).stream())
                        .forEach(jobs::add);
            }
        } catch (IOException e) {
            LOG.warn("The held results can't be listed: {}", IoErrors.describe(e));
        }
        return jobs;
    }

    private static Optional<String> jobOf(WriteFolder folder) {
        try {
            return Optional.ofNullable(folder.record().jobId());
        } catch (IOException prunedOrDamaged) {
            return Optional.empty();
        }
    }

    /**
     * Releases the claim if no folder can hold the copy, or if the text names paths that can't be translated to the
     * copy's.
     */
    Copy open(CopyFiles files, FileMutex claim, Workspace workspace, List<Path> aliases, String text)
            throws IOException {
        try {
            Relocation places = new Relocation(
                    workspace.root(),
                    aliases,
                    files.place().prepare(CallersPath.to(workspace.root(), environment)),
                    Folders.real(environment.userHome()));
            // Refusing now costs nothing. Refusing at the check would waste the agent's work.
            String unused = places.inCopy(text);
            CopyRecorder recorder = new CopyRecorder(files, workspace.root(), environment.userHome(), git);
            return new Copy(this, files, claim, workspace, places, recorder, git, processes);
        } catch (IOException | RuntimeException e) {
            claim.close();
            throw e;
        }
    }

    /** Refuses now if no copy could be made of the workspace around this directory. */
    public void requireCopyable(Path directory) {
        Workspace workspace = Workspace.around(directory, environment.userHome());
        try {
            requireCopyable(workspace, directory);
        } catch (IOException e) {
            throw Copy.refusal(workspace, e);
        }
    }

    /** Reads the branches of the repository around this directory. It refuses if no result there could go to a branch. */
    public BranchNames branchesAround(Path directory) throws IOException {
        return new BranchNames(Workspace.around(directory, environment.userHome()), tools);
    }

    /** Names what git has checked out around this directory, for people. It is empty outside a repository. */
    public Optional<String> branchCheckedOutAround(Path directory) throws IOException {
        Optional<Path> top = Repositories.top(directory);
        return top.isEmpty() || !Files.isDirectory(directory)
                ? Optional.empty()
                : Heads.read(top.get(), git)
                        .map(head -> head.branch().equals("HEAD")
                                ? "a detached HEAD"
                                : head.branch().replaceFirst("^refs/heads/", ""));
    }

    /** Returns where an isolated job's own result is now, without a look into its copy. */
    public Changes.Standing standingOf(String jobId) {
        return stored(jobId).map(IsolatedResult::standing).orElse(Changes.Standing.EXPIRED);
    }

    /** Like {@link #standingOf}, but if a later result has taken over the job's changes, it says where that one is. */
    public Changes.Standing fateOf(String jobId) {
        return stored(jobId).map(IsolatedResult::fate).orElse(Changes.Standing.EXPIRED);
    }

    /** Stores any newer work that an isolated job has in its copy. It does nothing for any other job. */
    public void refreshResult(String jobId) {
        stored(jobId).ifPresent(IsolatedResult::refreshResult);
    }

    /**
     * Returns the job's result, after storing any newer work from its copy. Returns empty for a job that wrote in
     * place, and for one whose snapshots are gone.
     */
    Optional<IsolatedResult> find(String jobId) {
        Optional<IsolatedResult> result = stored(jobId);
        result.ifPresent(IsolatedResult::refreshResult);
        return result;
    }

    /** Like {@link #find}, for a job that is known to be isolated. A result that is gone or damaged is a {@link Refusal}. */
    public IsolatedResult resultOf(String jobId) {
        try {
            IsolatedResult result = read(jobId).orElseThrow(() -> new IOException("it has been pruned"));
            result.refreshResult();
            return result;
        } catch (IOException e) {
            throw IsolatedResult.unusable(jobId, e);
        }
    }

    /** Returns the result that is stored in this folder, or empty if the folder belongs to a write in place. */
    public Optional<IsolatedResult> resultIn(WriteFolder folder) throws IOException {
        WriteRecord record = folder.record();
        String jobId = Objects.toString(
                record.jobId(), String.valueOf(folder.directory().getFileName()));
        return record.copy() == null ? Optional.empty() : Optional.of(result(jobId, folder));
    }

    /**
     * Stores what killed jobs left in their copies.
     *
     * @param failure makes the exception to throw for a copy that can't be read
     */
    public void saveWorkOfKilledJobs(BiFunction<Path, IOException, IOException> failure) throws IOException {
        for (CopyFiles files : CopyFiles.all(state)) {
            CopyRecord record = files.record().orElse(null);
            if (record == null || record.jobId() == null) {
                continue;
            }
            Path tree = files.tree(Path.of(record.origin()));
            try {
                Optional<IsolatedResult> result = stored(record.jobId());
                if (result.isPresent() && Files.isDirectory(tree)) {
                    result.get().saveIfStillInCopy();
                }
            } catch (IOException e) {
                throw failure.apply(tree, e);
            }
        }
    }

    /** The folder that holds the record of each copy that exists. */
    public List<Path> recordFolders() throws IOException {
        return CopyFiles.all(state).stream()
                .map(files -> files.store().directory())
                .toList();
    }

    IsolatedResult newResult(String jobId, Workspace workspace) {
        return result(jobId, SnapshotStore.of(workspace.root(), state).folderOf(jobId));
    }

    /** Returns how many copies each workspace has, and how much disk space they take. */
    public List<CopyUse> use() {
        Map<Path, CopyUse> byWorkspace = new TreeMap<>();
        try {
            for (CopyFiles files : CopyFiles.all(state)) {
                files.record()
                        .map(record ->
                                new CopyUse(Path.of(record.origin()), 1, record.copiedBytes() + record.snapshotBytes()))
                        .ifPresent(one -> byWorkspace.merge(
                                one.workspace(),
                                one,
                                (sum, more) ->
                                        new CopyUse(sum.workspace(), sum.copies() + 1, sum.bytes() + more.bytes())));
            }
        } catch (IOException e) {
            LOG.warn("The copies can't be listed: {}", IoErrors.describe(e));
        }
        return List.copyOf(byWorkspace.values());
    }

    /**
     * Removes the copies that were last used before this time or whose workspace is gone. The remaining copies lose the
     * stored objects that they no longer need. One in which a person has opened a result stays while that result waits.
     */
    public void prune(Instant idleSince) throws IOException {
        prune(idleSince, openFolders()::isInUse);
    }

    /** Removes every copy that no job is using. */
    public void removeAll() throws IOException {
        prune(Instant.MAX, files -> false);
    }

    private void prune(Instant idleSince, Predicate<CopyFiles> kept) throws IOException {
        for (CopyFiles files : CopyFiles.all(state)) {
            try {
                if (!kept.test(files) && shouldBePruned(files, idleSince)) {
                    remove(files, idleSince);
                } else {
                    files.store().change(LockedStore::removeUnusedObjects);
                }
            } catch (IOException e) {
                LOG.warn("The copy {} was not pruned: {}", files.name(), IoErrors.describe(e));
            }
        }
    }

    private static boolean shouldBePruned(CopyFiles files, Instant idleSince) {
        return files.lastUsed().isBefore(idleSince)
                || files.record()
                        .filter(record -> Files.isDirectory(Path.of(record.origin())))
                        .isEmpty();
    }

    private void remove(CopyFiles files, Instant idleSince) throws IOException {
        try (FileMutex claim = files.claim().orElse(null)) {
            if (claim != null && shouldBePruned(files, idleSince)) {
                files.record().map(CopyRecord::jobId).ifPresent(this::refreshResult);
                files.delete();
            }
        }
    }

    void requireCopyable(Workspace workspace, Path directory) throws IOException {
        if (Folders.realParents(state.resolve("copies")).startsWith(workspace.root())) {
            throw new IOException("it holds " + state + ", where the copies are kept");
        }
        if (workspace.isWholeRepository()
                && !directory.equals(workspace.root())
                && git.inRepository(workspace.root(), directory)
                        .attempt("check-ignore", "--quiet", ".")
                        .succeeded()) {
            throw new IOException("git ignores " + directory + ", and changes to ignored files never land");
        }
        if (workspace.isWholeRepository() && git.hasUnmergedFiles(workspace.root())) {
            throw new IOException("a merge or a rebase there has unresolved conflicts");
        }
    }

    Clones newClones() {
        return new Clones(new CloneProgram(environment, processes, Git.TIMEOUT)::cloneTo);
    }

    private Optional<IsolatedResult> stored(String jobId) {
        try {
            return read(jobId);
        } catch (IOException e) {
            LOG.debug("The result of job {} can't be read", jobId, e);
            return Optional.empty();
        }
    }

    private Optional<IsolatedResult> read(String jobId) throws IOException {
        Optional<WriteFolder> folder = WriteFolder.find(jobId, state);
        return folder.isPresent() ? resultIn(folder.get()) : Optional.empty();
    }

    private IsolatedResult result(String jobId, WriteFolder folder) {
        return new IsolatedResult(jobId, folder, tools);
    }
}
