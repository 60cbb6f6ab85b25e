package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code undo} and {@code redo} share. */
final class UndoOptions {
    @Parameters(
            paramLabel = "[ID] PATH",
            description = "The job, by its id, a prefix of that or `last`; then the files and folders to keep to.")
    private List<String> words = List.of();

    @Option(names = "--dry-run", description = "Show what would happen, and write nothing.")
    private boolean dryRun;

    /** Returns the exit code. */
    int run(Invocation invocation, UndoRequest basis) {
        Path here = invocation.environment().workingDirectory();
        Bridge bridge = invocation.bridge();
        boolean namesJob = !words.isEmpty() && isJob(words.get(0), bridge, here);
        UndoRequest request = basis.withJobId(namesJob ? words.get(0) : null)
                .withPaths(words.subList(namesJob ? 1 : 0, words.size()))
                .withDryRun(dryRun)
                .withTypedIn(here);
        WorkspaceReport undo = bridge.undo(request, new Cancellation());
        return OutcomePrinter.print(undo, request.jobId(), invocation);
    }

    /** A word that could be the start of a job's id or a path is taken for a path if there is such a file. */
    private static boolean isJob(String word, Bridge bridge, Path here) {
        return word.isEmpty()
                || bridge.isJobName(word)
                || (bridge.beginsAJobId(word) && !Files.exists(here.resolve(word)));
    }
}
