package dev.agentbridge.bench;

import dev.agentbridge.Wiring;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** What {@code auto} adds to a call when the readings of the caps are fresh, beside a call that names the same agent. */
final class ChoiceCost {
    private static final int ROUNDS = 201;

    private ChoiceCost() {}

    static void run() throws IOException {
        try (Installation installed = new Installation()) {
            installed.standIn("claude", ClaudeStream.answers("done"));
            installed.standIn("cursor-agent", CursorStream.answers("done"));
            installed
                    .sandbox()
                    .write(
                            installed.sandbox().state().resolve("config.json"),
                            "{\"fallback\": [\"claude\", \"cursor\"]}");
            compare(installed, "The first plan has room", 0.2, "claude");
            compare(installed, "The first plan is in its reserve", 0.95, "cursor");
        }
    }

    /** A command's time varies by more than the choice takes, so this gives the median of the differences between neighbours. */
    private static void compare(Installation installed, String title, double share, String agent) throws IOException {
        Samples named = new Samples();
        Samples added = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            read(installed, share);
            // Each goes first in every other round, so that neither gains from the other's warm caches.
            double before = round % 2 == 0 ? millis(installed, "auto", agent) : 0;
            double byName = millis(installed, agent, agent);
            double auto = round % 2 == 0 ? before : millis(installed, "auto", agent);
            named.add(byName);
            added.add(auto - byName);
        }
        System.out.printf(
                "%s, ms: a command takes %.0f by name, and auto adds %.1f; in a warm JVM it adds %.2f%n",
                title, named.median(), added.median(), warm(installed, agent));
    }

    /** Times the admission of a request, which is where the choice is made. */
    private static double warm(Installation installed, String agent) {
        Samples added = new Samples();
        try (Wiring wiring = new Wiring(Wiring.VENDORS)) {
            Bridge bridge = wiring.bridge(installed.sandbox().environment());
            for (int round = 0; round < ROUNDS; round++) {
                added.add(admission(bridge, "auto", agent) - admission(bridge, agent, agent));
            }
        }
        return added.median();
    }

    private static double admission(Bridge bridge, String asked, String expected) {
        long began = System.nanoTime();
        String chosen = bridge.admit(
                        JobRequest.builder("bench", asked, "Say done.").build())
                .await()
                .brief()
                .agent();
        if (!chosen.equals(expected)) {
            throw new IllegalStateException("It chose " + chosen);
        }
        return (System.nanoTime() - began) / 1e6;
    }

    private static void read(Installation installed, double share) throws IOException {
        new LimitStore(installed.sandbox().state(), Account.usual("claude"))
                .saveCaps(List.of(new CapUse("five_hour", share, Instant.now().plusSeconds(3600))), Instant.now());
    }

    private static double millis(Installation installed, String asked, String expected) {
        long began = System.nanoTime();
        Sandbox.Finished call = installed.sandbox().run(installed.launcher("ask", asked, "Say done."), "");
        double millis = (System.nanoTime() - began) / 1e6;
        if (call.exitCode() != 0 || !call.stderr().contains("agent: " + expected)) {
            throw new IllegalStateException(call.toString());
        }
        return millis;
    }
}
