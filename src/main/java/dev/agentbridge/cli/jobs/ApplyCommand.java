package dev.agentbridge.cli.jobs;

import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.OutcomePrinter;
import dev.agentbridge.cli.terminal.ProgressLine;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Outcome;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description = {
            "Merge an isolated job's held result into the workspace.",
            "If the job has a check, it must pass on what would land. Ctrl-C cancels."
        },
        footer = {
            "  agent-bridge apply last",
            "  agent-bridge apply last --markers",
            "  agent-bridge apply last --branch fix/login",
            "  agent-bridge apply last src/api"
        })
public final class ApplyCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "ID", description = "The job's id, the start of its id, or `last`.")
    private String id = "";

    @Parameters(
            index = "1..*",
            paramLabel = "PATH",
            description = "Land only these files and folders. The rest stays held.")
    private List<String> paths = List.of();

    @Option(names = "--force", description = "Land it without its check, even if that has failed.")
    private boolean force;

    @Option(names = "--markers", description = "Where lines collide, write conflict markers as git does.")
    private boolean markers;

    @Option(
            names = "--branch",
            paramLabel = "NAME",
            description = "Commit it to a new branch from HEAD, and leave your files and index alone.")
    private @Nullable String branch;

    public ApplyCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (markers && branch != null) {
            throw new WrongUsage(
                    "--markers writes to your files and --branch leaves them alone, so they can't be combined.");
        }
        Bridge bridge = invocation.bridge();
        String host = invocation.host();
        Outcome held = bridge.jobWithChanges(id, host);
        ApplyRequest request = new ApplyRequest(
                true, force, markers, branch, paths, invocation.environment().workingDirectory());
        Outcome apply = ProgressLine.follow(
                invocation, "INT", progress -> bridge.heldResults().apply(held, request, host, progress));
        return OutcomePrinter.printApply(apply, bridge.job(held.jobId()).current(), id, invocation);
    }
}
