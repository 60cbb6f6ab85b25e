package dev.agentbridge.bench;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;

/** A terminal's commands from start to exit, in turn with those of the jar that {@code bench.release} names. */
final class CommandTimes {
    private static final int JOBS = 20;
    private static final int ROUNDS = 21;
    private static final String[] ASK = {"ask", "claude", "Say done."};

    private CommandTimes() {}

    static void run() throws IOException {
        // `ask` comes last, since it adds jobs.
        compare(CommandTimes::addJobs, List.of(List.of("--version"), List.of("jobs"), List.of(ASK)));
    }

    private static void addJobs(Installation side) throws IOException {
        side.standIn("claude", ClaudeStream.answers("done"));
        for (int job = 0; job < JOBS; job++) {
            time(side, new Samples(), ASK);
        }
    }

    static void compare(IOConsumer<Installation> prepare, List<List<String>> commands) throws IOException {

        try (Installation ours = new Installation();
                Installation theirs = Installation.ofRelease()) {
            List<Installation> sides = theirs == null ? List.of(ours) : List.of(ours, theirs);
            for (Installation side : sides) {
                prepare.accept(side);
            }
            System.out.printf("%-16s %8s%s%n", "", "ours", theirs == null ? "" : "  release  ratio");
            commands.forEach(command -> row(sides, command.toArray(String[]::new)));
        }
    }

    private static void row(List<Installation> sides, String... arguments) {
        List<Samples> times = Stream.generate(Samples::new).limit(sides.size()).toList();
        for (int round = 0; round < ROUNDS; round++) {
            for (int side = 0; side < sides.size(); side++) {
                time(sides.get(side), times.get(side), arguments);
            }
        }
        double ours = times.get(0).median();
        System.out.printf(Locale.ROOT, "%-16s %8.0f", arguments[0] + ", ms", ours);
        if (sides.size() > 1) {
            double theirs = times.get(1).median();
            System.out.printf(Locale.ROOT, " %8.0f %6.2f", theirs, ours / theirs);
        }
        System.out.println();
    }

    static void time(Installation side, Samples samples, String... arguments) {
        long began = System.nanoTime();
        Sandbox.Finished command = side.sandbox().run(side.launcher(arguments), "");
        samples.addMillisSince(began);
        if (command.exitCode() != 0) {
            throw new IllegalStateException(command.toString());
        }
    }
}
