package dev.agentbridge.soak;

import dev.agentbridge.soak.Call.Conduct;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Waits;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One door's server, which is started again whenever a call ends it, and the clients' side of each call. */
final class Lane {
    private final Door door;
    private final Sandbox sandbox;
    private final StandIns standIns;
    private final Helm helm;
    private final Tally tally;
    private Server server;
    private int restarts;

    Lane(Door door, Sandbox sandbox, StandIns standIns, Helm helm, Tally tally) throws IOException {
        this.door = door;
        this.sandbox = sandbox;
        this.standIns = standIns;
        this.helm = helm;
        this.tally = tally;
        server = door.open(sandbox, List.of(), false);
    }

    Door door() {
        return door;
    }

    synchronized Server server() {
        return server;
    }

    void make(Call call) throws InterruptedException {
        Server asked = server();
        long began = System.nanoTime();
        try {
            Server.Pending pending = asked.send(call);
            if (call.conduct() != Conduct.WAIT) {
                standIns.pause(call, pending.reply()::isDone);
                stepIn(call, asked, pending);
            }
            Server.Reply reply = pending.reply().get(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            tally.replied(door, call, reply, Duration.ofNanos(System.nanoTime() - began), asked.wasEnded());
        } catch (IOException | ExecutionException | TimeoutException e) {
            if (asked.wasEnded() && !(e instanceof TimeoutException)) {
                tally.lostWithItsServer();
            } else {
                tally.fault("reply: " + door + " gave none to " + call + ": " + e);
            }
        }
    }

    /** Ends the server, and holds it to having exited with no stack trace or skipped record on its stderr. */
    synchronized void end(Conduct how) throws IOException, InterruptedException {
        if (!server.end(how)) {
            tally.fault("server: " + door + " did not exit after " + how);
        }
        String stderr = server.stderr();
        if (Pattern.compile("^\\tat |unreadable record|Could not ", Pattern.MULTILINE)
                .matcher(stderr)
                .find()) {
            String unusual = stderr.lines()
                    .filter(line -> !line.matches("\\S+ #\\d+ (?!.*Could not).*"))
                    .collect(Collectors.joining("\n"));
            tally.fault("server: " + door + ", ended by " + how + ", printed " + Excerpts.head(unusual, 3000));
        }
    }

    private void stepIn(Call call, Server asked, Server.Pending pending)
            throws InterruptedException, ExecutionException, TimeoutException {
        Conduct conduct = call.conduct();
        if (conduct == Conduct.STEER) {
            helm.steerWhenFound(call, pending.reply());
        } else if (conduct == Conduct.CANCEL || (conduct == Conduct.VANISH && door == Door.PROXY)) {
            pending.cancel().run();
        } else {
            restart(asked, conduct);
        }
    }

    private synchronized void restart(Server asked, Conduct how) throws InterruptedException {
        try {
            if (!asked.wasEnded()) {
                end(how);
                tally.stopped(how);
                server = door.open(sandbox, List.of(), ++restarts % 2 == 1);
            }
        } catch (IOException e) {
            tally.fault("server: " + door + " could not be started again: " + e);
        }
    }
}
