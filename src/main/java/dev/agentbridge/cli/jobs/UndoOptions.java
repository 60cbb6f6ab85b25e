package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.store.JobStore;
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
        boolean namesJob = !words.isEmpty() && isJob(words.get(0), invocation.environment());
        UndoRequest request = basis.withJobId(namesJob ? words.get(0) : null)
                .withPaths(words.subList(namesJob ? 1 : 0, words.size()))
                .withDryRun(dryRun)
                .withTypedIn(here);
        WorkspaceReport undo = invocation.bridge().undo(request, new Cancellation());
        return OutcomePrinter.print(undo, request.withRedo(!request.redo()).verb(), request.jobId(), invocation);
    }

    /** A word that could be either is a path when there is such a file. */
    private static boolean isJob(String word, Environment environment) {
        return JobStore.isId(word)
                || word.equals("last")
                || word.isEmpty()
                || (new JobStore(environment.stateDirectory())
                                .newestIds().stream().anyMatch(id -> id.startsWith(word))
                        && !Files.exists(environment.workingDirectory().resolve(word)));
    }
}
