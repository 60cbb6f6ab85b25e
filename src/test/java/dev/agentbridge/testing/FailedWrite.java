package dev.agentbridge.testing;

import dev.agentbridge.core.Rig;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.ShellCommand;
import dev.agentbridge.model.Status;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** An ordinary job with more to say than a short receipt has room for. */
public final class FailedWrite {
    public static final String ERROR = "The agent finished, but the verify command exited with 1.";

    private FailedWrite() {}

    /** It has a long check, many files, an ended process and three notes, and no answer. */
    public static Outcome outcome() {
        Outcome.Subject subject =
                new Outcome.Subject("", "", JobRequest.Role.CALL, "t", null, Isolation.NONE, null, List.of(), null);
        JobRequest request =
                Rig.request("a").access(Access.FULL).directory(Path.of("/repo")).build();
        return Outcome.begun("id", request, subject, Instant.EPOCH)
                .withEnding(Ending.builder(Status.VERIFY_FAILED)
                        .error(ERROR)
                        .sessionId("s")
                        .notes(List.of(
                                "One.",
                                "Two.",
                                "These variables hold secrets, so they were withheld from the verify command: A_KEY, DB_PASSWORD."
                                        + " If it needs one, list its name in AGENT_BRIDGE_PASS_ENV."))
                        .endedProcesses(List.of(
                                new EndedProcess("vite", new ShellCommand("/repo", List.of(), List.of("vite")))))
                        .build())
                .withVerification(new Outcome.Verification("t", 1, "line\n".repeat(50)))
                .withChanges(Changes.NONE.withFiles(IntStream.range(0, 30)
                        .mapToObj(
                                n -> new Changes.File("f" + n, Changes.Kind.MODIFIED, Changes.Content.TEXT, 1, 1, null))
                        .toList()));
    }
}
