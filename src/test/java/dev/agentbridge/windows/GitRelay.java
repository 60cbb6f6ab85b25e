package dev.agentbridge.windows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs this machine's git for {@code git.mjs}, since a program under Wine can't wait for a Linux one. */
final class GitRelay implements AutoCloseable {
    private final Sandbox sandbox;
    private final Path calls;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> polling;

    GitRelay(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        calls = Files.createDirectory(sandbox.root().resolve("git-calls"));
        polling = thread.scheduleWithFixedDelay(this::answerAll, 0, 10, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        assertThat(polling).as("the relay has not failed").isNotDone();
        thread.shutdown();
    }

    private void answerAll() {
        try {
            for (Path file : PrivateFiles.list(calls)) {
                if (file.toString().endsWith(".call")) {
                    Sandbox.Finished run = run(Jsons.parse(Files.readString(file)));
                    JsonNode reply =
                            Jsons.object("exitCode", run.exitCode(), "stdout", run.stdout(), "stderr", run.stderr());
                    Files.move(Files.writeString(file, reply.toString()), Path.of(file + ".reply"));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Sandbox.Finished run(JsonNode call) {
        ProcessBuilder git =
                sandbox.command(new ArrayList<>(List.of("git"))).directory(new File(onLinux(call.get("directory"))));
        call.get("arguments").forEach(argument -> git.command().add(onLinux(argument)));
        call.get("variables")
                .propertyStream()
                .filter(variable -> variable.getKey().startsWith("GIT_"))
                .forEach(variable -> git.environment().put(variable.getKey(), onLinux(variable.getValue())));
        return sandbox.run(git, call.get("stdin").asText());
    }

    private String onLinux(JsonNode word) {
        return word.asText().replace("S:\\", sandbox.root() + "/").replace('\\', '/');
    }
}
