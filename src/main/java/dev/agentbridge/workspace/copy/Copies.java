package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.CopyUse;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Executables;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.CopyRecord;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder;
import dev.agentbridge.workspace.recording.Recorder;
import dev.agentbridge.workspace.tree.IoTask;
import dev.agentbridge.workspace.tree.Stat;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends jobs private copies of their workspaces, and keeps each result until it has landed or is discarded. */
public final class Copies {
    private static final Logger LOG = LoggerFactory.getLogger(Copies.class);
    static final Duration POLL = Duration.ofMillis(50);

    private final Recorder recorder;
    private final ProcessRunner processes;
    private final Runnable beforeEachStep;
    private final Path state;

    public Copies(Recorder recorder, ProcessRunner processes, Runnable beforeEachStep) {
        this.recorder = recorder;
        this.processes = processes;
        this.beforeEachStep = beforeEachStep;
        this.state = recorder.environment().stateDirectory();
    }

    /**
     * Waits for one of the first {@code most} copies of the workspace around a brief's directory. Empty when cancelled.
     * A session gets the copy that it had, since a CLI may know a conversation only in the folder where it began.
     */
    public Optional<Copy> lend(Brief brief, int most, Cancellation cancellation, Runnable waiting) {
        Path directory = brief.origin();
        String sameAs = brief.sessionId() == null ? null : brief.follows();
        Workspace workspace = Workspace.around(directory, recorder.environment().userHome());
        try {
            requireCopyable(workspace, directory);
            List<Integer> numbers = numberOf(sameAs)
                    .map(List::of)
                    .orElse(IntStream.rangeClosed(1, most).boxed().toList());
            List<Path> aliases = Repointing.aliases(workspace.root(), recorder.environment(), brief);
            do {
                for (int number : numbers) {
                    CopyFiles files = CopyFiles.of(workspace.root(), number, state);
                    Optional<FileMutex> claim = files.claim();
                    if (claim.isPresent()) {
                        return Optional.of(open(files, claim.get(), workspace, aliases, brief));
                    }
                }
                waiting.run();
            } while (!cancellation.await(POLL));
            return Optional.empty();
        } catch (IOException e) {
            throw Copy.refusal(workspace, e);
        }
    }

    /** Gives the claim back if the copy has no place, or if the brief names paths that can't be moved to it. */
    private Copy open(CopyFiles files, FileMutex claim, Workspace workspace, List<Path> aliases, Brief brief)
            throws IOException {
        try {
            Relocation places = new Relocation(
                    workspace.root(),
                    aliases,
                    files.place().prepare(CallersPath.to(workspace.root(), recorder.environment())),
                    Folders.real(recorder.environment().userHome()));
            // Refusing now costs nothing. Refusing at the check would waste the agent's work.
            String unused = places.inCopy(brief.task() + "\n" + Objects.toString(brief.verify(), ""));
            return new Copy(files, claim, workspace, places, recorder, processes, this::cloneInto);
        } catch (IOException | RuntimeException e) {
            claim.close();
            throw e;
        }
    }

    /** Whether anything in the workspace has changed since the copy in which the job's result was made was filled. */
    public boolean hasMoved(String jobId) {
        WriteRecord record = onResult(jobId, landing -> landing.folder().record());
        try {
            return TreeSurvey.hasChanged(
                    Workspace.of(record).root(), record.result().fingerprint());
        } catch (IOException damaged) {
            return true;
        }
    }

    /** Empty unless only an apply may land the result. */
    public Optional<WorkspaceReport> resetConflict(String jobId) {
        return onResult(jobId, Landing::resetConflict);
    }

    /** The caller holds the workspace's write lock. */
    public WorkspaceReport land(String jobId) {
        return onResult(jobId, Landing::land);
    }

    /** For a job that ended without changing a file. */
    public void settleEmpty(String jobId) throws IOException {
        WriteFolder folder = held(jobId);
        folder.store().locked(() -> landing(folder).finishEmpty());
    }

    public WorkspaceReport discard(String jobId) {
        refreshResult(jobId);
        return onResult(jobId, landing -> {
            WriteRecord record = landing.folder().record();
            if (record.stage() == WriteRecord.Stage.LANDING) {
                throw new Refusal("A part of job " + jobId + " has landed. Undo it first, or apply the rest.");
            }
            landing.folder().save(record.withStage(WriteRecord.Stage.DISCARDED));
            return WorkspaceReport.of(
                    WorkspaceReport.Result.DISCARDED,
                    "Discarded the result. Its diff can be read for as long as the job is kept.");
        });
    }

    /** Whether an earlier apply has. */
    public boolean hasFailedCheck(String jobId) {
        return onResult(jobId, landing -> landing.folder().record().result().applyFailedCheck());
    }

    public void noteFailedCheck(String jobId) {
        onResult(jobId, landing -> {
            WriteRecord record = landing.folder().record();
            landing.folder().save(record.withCopy(record.result().withApplyFailedCheck(true)));
            return record;
        });
    }

    /** For a job that has landed. Empty once it is pruned. */
    public Optional<Instant> landedAt(String jobId) {
        try {
            return Optional.of(Files.getLastModifiedTime(held(jobId).after()).toInstant());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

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
            LOG.warn("The copies can't be listed: {}", IoTask.reason(e));
        }
        return List.copyOf(byWorkspace.values());
    }

    /** Removes the copies that were last used before this time or whose workspace is gone, and the others' old objects. */
    public void prune(Instant idleSince) throws IOException {
        for (CopyFiles files : CopyFiles.all(state)) {
            try {
                if (isSpent(files, idleSince)) {
                    remove(files, idleSince);
                } else {
                    files.store().keepOnlyLatest();
                }
            } catch (IOException e) {
                LOG.warn("The copy {} was not pruned: {}", files.name(), IoTask.reason(e));
            }
        }
    }

    /** Brings a held result up to date with its copy, if its job goes on there or never got to store it. */
    public void refreshResult(String jobId) {
        try {
            WriteRecord record = held(jobId).record();
            if (record.stage() == WriteRecord.Stage.HELD) {
                Path root = Workspace.of(record).root();
                new CopyRecorder(CopyFiles.of(root, record.result().number(), state), root, recorder)
                        .refreshResult(jobId);
            }
        } catch (IOException e) {
            LOG.debug("Job {} has no result to catch up with", jobId, e);
        }
    }

    private static boolean isSpent(CopyFiles files, Instant idleSince) {
        return files.lastUsed().isBefore(idleSince)
                || files.record()
                        .filter(record -> Files.isDirectory(Path.of(record.origin())))
                        .isEmpty();
    }

    private void remove(CopyFiles files, Instant idleSince) throws IOException {
        try (FileMutex claim = files.claim().orElse(null)) {
            if (claim != null && isSpent(files, idleSince)) {
                files.record().map(CopyRecord::jobId).ifPresent(this::refreshResult);
                files.delete();
            }
        }
    }

    private void requireCopyable(Workspace workspace, Path directory) throws IOException {
        if (Folders.realParents(state.resolve("copies")).startsWith(workspace.root())) {
            throw new IOException("it holds " + state + ", where the copies are kept");
        }
        if (workspace.isWholeRepository()
                && !directory.equals(workspace.root())
                && recorder.git()
                        .inRepository(workspace.root(), directory)
                        .attempt("check-ignore", "--quiet", ".")
                        .succeeded()) {
            throw new IOException("git ignores " + directory + ", and what is ignored never lands");
        }
        if (workspace.isWholeRepository()
                && recorder.git()
                                .inRepository(workspace.root(), workspace.root())
                                .attempt("ls-files", "--unmerged")
                                .stdout()
                                .length
                        > 0) {
            throw new IOException("a merge or a rebase there has conflicts that are still open");
        }
    }

    private Optional<Integer> numberOf(@Nullable String jobId) throws IOException {
        Optional<WriteFolder> folder = jobId == null ? Optional.empty() : WriteFolder.find(jobId, state);
        return folder.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(folder.get().record().copy()).map(WriteRecord.ResultRecord::number);
    }

    /** Java 17 has no call for it. */
    private boolean cloneInto(List<Path> files, Path directory) throws IOException {
        Optional<Path> cp = Executables.find("cp", recorder.environment()).filter(any -> Stat.UNIX);
        if (cp.isEmpty()) {
            return false;
        }
        String clone = OperatingSystem.MAC ? "-c" : "--reflink=always";
        List<String> arguments = new ArrayList<>(List.of(cp.get().toString(), clone, "-pP", "--"));
        files.forEach(file -> arguments.add(file.toString()));
        arguments.add(directory.toString());
        return processes
                .capture(new Command(arguments, state, Map.of()), new byte[0], Git.TIMEOUT)
                .succeeded();
    }

    private interface ResultTask<T> {
        T run(Landing landing) throws IOException;
    }

    /** @throws Refusal when the job holds no result, or that can't be read */
    private <T> T onResult(String jobId, ResultTask<T> task) {
        try {
            WriteFolder folder = held(jobId);
            return folder.store().locked(() -> {
                if (!folder.record().standing().canApply()) {
                    throw new Refusal("The result of job " + jobId + " has landed or been discarded already.");
                }
                return folder.withScratch(() -> task.run(landing(folder)));
            });
        } catch (IOException e) {
            throw new Refusal("The result of job " + jobId + " can't be used: " + IoTask.reason(e) + ".");
        }
    }

    private Landing landing(WriteFolder folder) {
        return new Landing(folder, recorder.git(), recorder.limits(), beforeEachStep);
    }

    private WriteFolder held(String jobId) throws IOException {
        return WriteFolder.find(jobId, state).orElseThrow(() -> new IOException("it has been pruned"));
    }
}
