package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.Question;
import dev.agentbridge.config.Terminal;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.PathReason;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options and the code that {@code undo} and {@code redo} share. */
final class UndoOptions {
    @Parameters(
            paramLabel = "[ID] PATH",
            description =
                    "The job's id, the start of its id, or `last`. If files or folders follow, only they are changed.")
    private List<String> words = List.of();

    @Option(names = "--dry-run", description = "Show what would happen, and write nothing.")
    private boolean dryRun;

    /** Runs the undo or redo, and returns the exit code. */
    int run(Invocation invocation, UndoRequest basis) {
        Path here = invocation.environment().workingDirectory();
        Bridge bridge = invocation.bridge();
        boolean namesJob = !words.isEmpty() && isJob(words.get(0), bridge, here);
        UndoRequest request = basis.withJobId(namesJob ? words.get(0) : null)
                .withPaths(words.subList(namesJob ? 1 : 0, words.size()))
                .withDryRun(dryRun)
                .withTypedIn(here);
        boolean mayAsk = invocation.terminal().interactive() && !request.redo() && !dryRun;
        WorkspaceReport undo =
                bridge.undo(mayAsk ? confirmed(request, bridge, invocation.terminal()) : request, new Cancellation());
        return OutcomePrinter.print(undo, request.jobId(), invocation);
    }

    /** Asks whether to delete the files that may be the user's own. Without a yes, the undo leaves them. */
    private static UndoRequest confirmed(UndoRequest request, Bridge bridge, Terminal terminal) {
        WorkspaceReport preview = bridge.undo(request.withDryRun(true), new Cancellation());
        List<String> doubtful = preview.items().stream()
                .filter(item -> item.action() == WorkspaceReport.Action.REMOVED
                        && PathReason.of(PathReason.Kind.APPEARED_DURING_A_COMMAND)
                                .equals(item.reason()))
                .map(WorkspaceReport.Item::path)
                .toList();
        if (doubtful.isEmpty()) {
            return request.withKeepDoubtful(true);
        }
        terminal.err().println("These appeared while one of the agent's commands ran, so they may be yours:");
        doubtful.forEach(path -> terminal.err().println("  " + Excerpts.oneLine(path, 500)));
        // The answer is about this job, even if another write ends while the user thinks.
        return request.withJobId(preview.jobId()).withKeepDoubtful(!Question.agrees(terminal, "Delete them too?"));
    }

    /** Returns true if the word names a job. If it could be the start of an id but such a file exists, it is a path. */
    private static boolean isJob(String word, Bridge bridge, Path here) {
        return word.isEmpty()
                || bridge.isJobName(word)
                || (bridge.beginsAJobId(word) && !Files.exists(here.resolve(word)));
    }
}
