package dev.agentbridge.bench;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;

/** What withholding costs: a large review beside the jar that {@code bench.release} names, and the search for rules. */
final class DisclosureCost {
    private static final int CHANGED_FILES = 1000;
    private static final int ROUNDS = 21;

    private DisclosureCost() {}

    static void run() throws IOException, InterruptedException {
        CommandTimes.compare(DisclosureCost::prepareReview, List.of(List.of("review", "--reviewer", "claude")));
        try (Sandbox sandbox = new Sandbox().open()) {
            search(sandbox);
        }
    }

    private static void prepareReview(Installation side) throws IOException {
        Sandbox sandbox = side.sandbox();
        side.standIn("claude", "");
        // A shell would take longer to read the diff line by line than we take to make it.
        sandbox.write(sandbox.bin().resolve("claude"), "#!/bin/sh\ncat > /dev/null\n" + ClaudeStream.answers("done"));
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"permissions\": {\"deny\": [\"Read(**/prod.cfg)\", \"Read(./secrets/**)\", \"Read(~/.ssh/**)\"]}}");
        SnapshotBenchmark.fillRepository(sandbox, CHANGED_FILES, 0);
        for (int i = 0; i < CHANGED_FILES; i++) {
            Files.writeString(
                    sandbox.workspace().resolve(SnapshotBenchmark.name(i)), "a new line\n", StandardOpenOption.APPEND);
        }
    }

    private static void search(Sandbox sandbox) throws IOException, InterruptedException {
        SnapshotBenchmark.fillRepository(sandbox, 100_000, 0);
        sandbox.write("module99/package49/.agent-bridge.json", "{}");
        RulesFiles rules = new Vendors(Wiring.VENDORS).rulesFiles(sandbox.environment());
        Samples searches = new Samples();
        Samples statuses = new Samples();
        double first = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long began = System.nanoTime();
            if (rules.below(sandbox.workspace()).size() != 1) {
                throw new IllegalStateException("The search missed the rules file.");
            }
            searches.addMillisSince(began);
            first = round == 0 ? searches.median() : first;
            statuses.add(SnapshotBenchmark.status(sandbox));
        }
        System.out.printf(
                Locale.ROOT,
                "search for rules, 100,000 files: %.0f ms (first %.0f); git status %.0f ms; ratio %.2f%n",
                searches.median(),
                first,
                statuses.median(),
                searches.median() / statuses.median());
    }
}
