package dev.agentbridge.cli;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Undo;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.store.JobStore;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.ExitCode;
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
        Undo undo = invocation.bridge().undo(request, new Cancellation());
        boolean failed = undo.status().isError();
        PrintStream stream = failed ? invocation.terminal().err() : invocation.out();
        stream.println(Receipt.of(undo, Integer.MAX_VALUE));
        if (undo.wrote()) {
            stream.println("the way back: agent-bridge "
                    + request.withRedo(!request.redo()).verb() + " " + undo.jobId());
        } else if (undo.jobId() != null && !undo.jobId().equals(request.jobId())) {
            stream.println("job_id: " + undo.jobId());
        }
        return failed ? ExitCode.SOFTWARE : ExitCode.OK;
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
