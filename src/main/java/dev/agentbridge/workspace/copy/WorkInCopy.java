package dev.agentbridge.workspace.copy;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running job's view of its copy. It knows when the copy has to be read again or filled again, which matters only
 * while the job runs. All that must outlive the job is in its {@link IsolatedResult}.
 */
public final class WorkInCopy {
    private static final String TOO_MUCH_INSTALLED =
            "The job installed or built more than 1 GB in ignored folders. That is not kept with the held result.";

    private final Copy copy;
    private final IsolatedResult result;
    private Optional<Unmerged> unmerged;

    /** Null while the copy may hold more than is stored. */
    private ResultSaver.@Nullable Saved saved;

    private boolean triedToLand;

    WorkInCopy(Copy copy, IsolatedResult result, Optional<Unmerged> unmerged) {
        this.copy = copy;
        this.result = result;
        this.unmerged = unmerged;
    }

    /**
     * Prepares the copy for an agent to start in it. If there is another attempt after we tried to land the result,
     * that landing failed. The copy is then filled from the workspace as it is now, and the result is merged into it.
     *
     * @return the earlier changes that are not in the copy, because they didn't merge
     * @throws Refusal if the copy can't be filled
     */
    public Optional<Unmerged> beforeAttempt(Cancellation cancellation) {
        if (triedToLand) {
            unmerged = copy.fill(result, result, /* asFoundation= */ false, cancellation);
            triedToLand = false;
        }
        saved = null;
        return unmerged;
    }

    /** Stores the agent's work, so that it is safe while a check runs in the copy. */
    public void beforeCheck() {
        save();
        saved = null;
    }

    /** Stores the result, and notes that its check could not run. */
    public void afterCheckThatDidNotRun() throws IOException {
        if (save().changes().recorded()) {
            result.noteUnchecked();
        }
    }

    /** Stores what the check left, and whether it passed on that. */
    public void afterCheck(boolean passed) throws IOException {
        if (save().changes().recorded()) {
            result.noteOwnCheck(passed);
        }
    }

    /**
     * Removes the changes that didn't merge from the result. Call this once the agent has succeeded. Returns those of
     * their paths that the agent has not changed again.
     */
    public List<String> dropUnmerged() throws IOException {
        List<String> dropped = new ArrayList<>(unmerged.map(Unmerged::paths).orElse(List.of()));
        if (!dropped.isEmpty()) {
            unmerged = Optional.empty();
            result.dropUnmerged();
            changes().files().forEach(file -> dropped.remove(file.path()));
        }
        return dropped;
    }

    /**
     * Returns the job's changes. It first stores them, unless they have been stored since the last attempt or check
     * began.
     */
    public Changes changes() {
        return result.asItStands(save().changes(), /* jobFailedCheck= */ false);
    }

    /** Returns a hash of the result. Two hashes differ if the job has changed something in between. */
    public String digest() {
        return save().digest();
    }

    /** Stores the result as it is now, and returns it so that the caller can land it. */
    public IsolatedResult forLanding() {
        save();
        triedToLand = true;
        return result;
    }

    /**
     * Call this when the job ends. A result without files counts as landed from then on, and one that is held keeps what
     * the job installed.
     */
    public void finish() throws IOException {
        Changes last = changes();
        if (last.recorded() && last.files().isEmpty()) {
            result.finishIfEmpty();
        } else if (last.recorded()
                && last.standing() == Changes.Standing.HELD
                && !result.keepInstalledFiles(copy.places().copy(), copy.ignoredFolders())) {
            saved = new ResultSaver.Saved(
                    last.withNotes(Stream.concat(last.notes().stream(), Stream.of(TOO_MUCH_INSTALLED))
                            .toList()),
                    digest());
        }
    }

    private ResultSaver.Saved save() {
        if (saved == null) {
            try {
                saved = copy.saveTo(result);
            } catch (IOException | Refusal e) {
                saved = new ResultSaver.Saved(
                        Changes.unknown("The result could not be read from the copy: " + IoErrors.describe(e) + "."),
                        "");
            }
        }
        return saved;
    }
}
