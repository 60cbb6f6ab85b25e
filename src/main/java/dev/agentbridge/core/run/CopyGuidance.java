package dev.agentbridge.core.run;

import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Shell;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.workspace.copy.Unmerged;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What an agent is told about working in a private copy. */
final class CopyGuidance {
    private static final String PARTIAL_CLONE =
            "\n\n(The project is a partial clone, and the copy can't fetch. So commands"
                    + " that show older versions of files, such as git log -p or git blame, may fail.)";

    private CopyGuidance() {}

    /** Returns the brief with the copy's paths, the guidance, and any earlier changes that the agent must make again. */
    static Brief addedTo(Brief brief, Relocation places, Optional<Unmerged> unmerged) {
        Stream<Attachment> conflicts = unmerged.stream()
                .filter(rest -> !rest.patch().isEmpty())
                .map(rest -> new Attachment.Diff(
                        "conflicting changes (diff" + (rest.isCut() ? ", cut short)" : ")"), rest.patch()));
        return brief.withRelocation(places)
                .withTask(places.inCopy(brief.task())
                        + aboutTheCopy(places)
                        + (Repositories.isPartialClone(places.original()) ? PARTIAL_CLONE : "")
                        + unmerged.map(CopyGuidance::aboutTheRest).orElse(""))
                .withAttachments(
                        Stream.concat(brief.attachments().stream(), conflicts).toList());
    }

    static String listed(List<String> paths) {
        return Excerpts.oneLine(String.join(", ", paths), 1000);
    }

    private static String aboutTheCopy(Relocation places) {
        return "\n\n(You are in " + Shell.quote(places.copy().toString())
                + ", a private copy of the user's project "
                + Shell.quote(places.original().toString())
                + ". Work in the copy alone, and don't write its path into files."
                + " The copy's path has replaced the project's in your instructions, but not in the files:"
                + " where a path is meant as text to find, remove or write, use the project's."
                + " The files as you leave them are merged back; commits and ignored files are not. A top commit called \"The user's unfinished work\" holds what the user has not committed: don't reset past it, or move to a branch that lacks it.)";
    }

    private static String aboutTheRest(Unmerged rest) {
        return "\n\nThe earlier changes are in the files again, except in " + listed(rest.paths()) + "."
                + (rest.afterReset()
                        ? " A git reset had removed the user's uncommitted work there. It is back: keep it, and make only your own edits again."
                        : "")
                + (rest.patch().isEmpty()
                        ? ""
                        : " The project has changed since. The attached diff shows the earlier changes that now conflict. Make them again on the files as they are now, and keep what others have changed there.");
    }
}
