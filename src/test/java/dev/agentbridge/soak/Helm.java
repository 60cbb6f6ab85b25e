package dev.agentbridge.soak;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** Steers other processes' jobs, from a terminal or through an MCP server that runs no job of its own. */
final class Helm {
    private static final Pattern TOO_LATE = Pattern.compile(" has ended|it is already finishing");

    private final Sandbox sandbox;
    private final Tally tally;
    private final SoakedMcp server;

    Helm(Sandbox sandbox, Tally tally) throws IOException {
        this.sandbox = sandbox;
        this.tally = tally;
        server = new SoakedMcp(sandbox, List.of());
    }

    /** Not every door names a job while it runs, so it is looked up by its task. */
    void steerWhenFound(Call call, Future<?> reply) throws InterruptedException, ExecutionException, TimeoutException {
        AtomicReference<Optional<String>> id = new AtomicReference<>(Optional.empty());
        Waits.until("call " + call.number() + " has a job", () -> {
            id.set(runningJob(call));
            return id.get().isPresent() || reply.isDone();
        });
        if (id.get().isPresent()) {
            steer(call, id.get().get(), call.variant() % 3 == 0);
        }
    }

    /** A job may end first. One that hangs and wrongly refuses shows in its reply. */
    void steer(Call call, String jobId, boolean fromTerminal)
            throws InterruptedException, ExecutionException, TimeoutException {
        String said;
        if (fromTerminal) {
            Sandbox.Finished steer = sandbox.runJar("steer", jobId, call.message());
            said = steer.stdout() + steer.stderr();
        } else {
            said = server.steer(jobId, call.message())
                    .get(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .text();
        }
        if (said.contains("continues with your message")) {
            tally.steered(call, fromTerminal ? "steer" : "job_control");
        } else if (!TOO_LATE.matcher(said).find()) {
            tally.fault("steer: " + call + " got " + Excerpts.oneLine(said, 400));
        }
    }

    void end() throws IOException, InterruptedException {
        if (!server.end(Call.Conduct.VANISH) || server.stderr().contains("\tat ")) {
            tally.fault("server: the one that steers did not exit cleanly: " + Excerpts.head(server.stderr(), 3000));
        }
    }

    private Optional<String> runningJob(Call call) throws IOException {
        for (Path claim : PrivateFiles.list(sandbox.state().resolve("running"))) {
            String id = claim.getFileName().toString();
            Path task = sandbox.state().resolve("jobs/" + id + "/task.txt");
            if (Files.exists(task) && Files.readString(task).contains(call.prompt())) {
                return Optional.of(id);
            }
        }
        return Optional.empty();
    }
}
