package dev.agentbridge.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.soak.Call.Conduct;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A person at a terminal, who starts background jobs, steps in, and follows each to its end. */
record Workers(Sandbox sandbox, StandIns standIns, Helm helm, Tally tally) {
    void make(Call call) throws IOException, InterruptedException, ExecutionException, TimeoutException {
        long began = System.nanoTime();
        // A worker has its starter's JVM flags, so this tells it from every other process.
        String mark = "-Dsoak.call=" + sandbox.root().resolve(Integer.toString(call.number()));
        Sandbox.Finished ask = sandbox.run(sandbox.command(sandbox.jarCommand(List.of(mark), arguments(call))), "");
        String id = ask.stdout().strip();
        if (ask.exitCode() != 0 || !id.matches("\\S+")) {
            tally.fault("reply: `ask --background` answered " + call + " with " + ask);
            return;
        }
        Optional<ProcessHandle> worker = ProcessHandle.allProcesses()
                .filter(process -> isMarked(process, mark))
                // A child that is being started looks like its parent for a moment.
                .filter(process -> process.parent()
                        .filter(parent -> isMarked(parent, mark))
                        .isEmpty())
                .findFirst();
        worker.ifPresent(standIns::note);
        if (call.conduct() != Conduct.WAIT) {
            standIns.pause(
                    call,
                    () -> worker.filter(process -> Waits.isRunning(process.pid()))
                            .isEmpty());
            stepIn(call, id, worker);
        }
        Sandbox.Finished followed = sandbox.runJar("jobs", id, "--follow", "--json");
        JsonNode job = Jsons.parse(followed.stdout());
        String status = job.path("status").asText();
        if ((followed.exitCode() == 0) != status.equals("ok")) {
            tally.fault("reply: `jobs --follow` ended " + call + " with " + followed);
        }
        tally.repliedInBackground(
                call,
                new Server.Reply(
                        status, job.path("answer").asText() + job.path("error").asText(), id),
                Duration.ofNanos(System.nanoTime() - began));
    }

    private static boolean isMarked(ProcessHandle process, String mark) {
        return process.info().arguments().stream().flatMap(Stream::of).anyMatch(mark::equals);
    }

    private void stepIn(Call call, String id, Optional<ProcessHandle> worker)
            throws InterruptedException, ExecutionException, TimeoutException {
        // Its watchdog among them.
        worker.ifPresent(process -> process.children().forEach(standIns::note));
        switch (call.conduct()) {
            case SIGKILL -> worker.ifPresent(ProcessHandle::destroyForcibly);
            case SIGTERM -> worker.ifPresent(ProcessHandle::destroy);
            case STEER -> helm.steer(call, id, call.act() == Call.Act.HANG || call.variant() < 6);
            default -> {
                Sandbox.Finished cancel = sandbox.runJar("cancel", id);
                if (cancel.exitCode() != 0) {
                    tally.fault("reply: `cancel` answered " + call + " with " + cancel);
                }
            }
        }
    }

    private static String[] arguments(Call call) {
        boolean limited = call.act() == Call.Act.LIMIT;
        boolean leftToHang = call.act() == Call.Act.HANG && call.conduct() == Conduct.WAIT;
        List<String> arguments = new ArrayList<>(List.of(
                "ask",
                call.variant() % 2 == 0 || limited ? "cursor" : "claude",
                call.prompt(),
                "--background",
                "--timeout=" + (leftToHang ? 1 : Server.LONG_TIMEOUT.toSeconds())));
        if (call.write()) {
            arguments.add("--write");
        }
        if (call.isolated()) {
            arguments.add("--isolate");
        }
        if (limited) {
            arguments.add("--model=model-" + call.number());
        }
        return arguments.toArray(String[]::new);
    }
}
