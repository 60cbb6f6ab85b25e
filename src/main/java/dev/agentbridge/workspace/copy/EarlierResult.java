package dev.agentbridge.workspace.copy;

import dev.agentbridge.model.DiffPage;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.WriteRecord;
import dev.agentbridge.workspace.git.Git;
import dev.agentbridge.workspace.history.LockedFolder;
import dev.agentbridge.workspace.history.PatchFile;
import dev.agentbridge.workspace.history.TreeDiff;
import dev.agentbridge.workspace.history.Workspace;
import dev.agentbridge.workspace.history.WriteFolder.Part;
import dev.agentbridge.workspace.tree.BytePath;
import dev.agentbridge.workspace.tree.Delta;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Brings a held result into the fresh copy of the job that goes on from it, which may be the same job's next attempt. */
final class EarlierResult {
    private EarlierResult() {}

    /** The later job would take such markers for the earlier job's work, and land them. */
    static void requireNoMarkers(String earlierJob, LockedFolder earlier) throws IOException {
        WriteRecord.OpenedRecord opened = earlier.record().result().opened();
        if (opened != null && !opened.unresolved().isEmpty()) {
            throw new Refusal("The result of job " + earlierJob + " still has conflict markers in "
                    + BytePath.list(
                            opened.unresolved().stream().map(BytePath::new).toList())
                    + ". Resolve them first, in the folder that `agent-bridge open " + earlierJob + "` prints.");
        }
    }

    /**
     * Writes the part of the earlier result that merges into the copy. The rest is stored with the new result, and is
     * returned for the agent to make again.
     *
     * @param asFoundation true if the later job is a task of its own, and false if it finishes the earlier one's
     */
    static Optional<Unmerged> mergeInto(
            Path copy,
            String earlierJob,
            LockedFolder earlier,
            LockedFolder later,
            boolean asFoundation,
            ResultTools tools)
            throws IOException {
        Set<BytePath> reset =
                earlier.record().result().doubtful().stream().map(BytePath::new).collect(Collectors.toSet());
        WaitingChanges waiting = new WaitingChanges(earlierJob, earlier, tools);
        Set<BytePath> leftOut = new HashSet<>(reset);
        leftOut.addAll(earlier.withScratch(() -> {
            WaitingChanges.Possible possible = WaitingChanges.withoutConflicts(
                    name -> !name.isWithin(reset), paths -> waiting.intoFolder(copy, paths, false));
            possible.landing().prepare();
            possible.landing().write();
            Delta written = possible.landing().changes();
            if (asFoundation) {
                Foundation.lay(earlierJob, written, later, new LockedResult(later, tools));
            } else if (!later.directory().equals(earlier.directory())) {
                Foundation.passOn(earlier, written, later, new LockedResult(later, tools));
            }
            return possible.leftOut().keySet();
        }));
        waiting.all().only(name -> name.isWithin(leftOut)).write(later, Part.UNMERGED);

        Delta rest = waiting.all().delta().only(name -> name.isWithin(leftOut));
        if (rest.files().isEmpty()) {
            return Optional.empty();
        }
        Path patch = later.patch("unmerged");
        TreeDiff.of(
                        rest.only(name -> !reset.contains(name)),
                        later.lockedStore(),
                        tools.git(),
                        tools.limits(),
                        Git.TIMEOUT)
                .writePatch(patch, false);
        DiffPage page =
                PatchFile.page(patch, Workspace.of(later.record()).root(), 0, Unmerged.MOST_BYTES, Redaction.KEYS_ONLY);
        return Optional.of(new Unmerged(
                rest.files().stream().map(BytePath::text).toList(),
                page.diff(),
                page.next() != null,
                !reset.isEmpty()));
    }
}
