package dev.agentbridge.bench;

import dev.agentbridge.model.TaskState;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.QueueUser;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a worker costs while it waits for a reset, and how the report's time grows with the queue. */
final class QueueCost {
    private static final Duration SETTLING = Duration.ofSeconds(10);

    /** This is longer than the worker goes without a look at the plans, so that one is included. */
    private static final Duration WATCHED = Duration.ofSeconds(310);

    private static final int ROUNDS = 21;

    private QueueCost() {}

    static void run() throws Exception {
        try (Installation few = new Installation();
                Installation many = new Installation();
                QueueUser ofFew = new QueueUser(few.sandbox());
                QueueUser ofMany = new QueueUser(many.sandbox())) {
            fill(few, ofFew, 10);
            fill(many, ofMany, 1000);
            List<Long> workers =
                    List.of(ofFew.worker().orElseThrow(), ofMany.worker().orElseThrow());
            Thread.sleep(SETTLING.toMillis());
            long[] before = {ticksOf(workers.get(0)), ticksOf(workers.get(1))};
            Thread.sleep(WATCHED.toMillis());
            for (int side = 0; side < 2; side++) {
                System.out.printf(
                        Locale.ROOT,
                        "A waiting worker with %s tasks: %.0f MB, %.3f%% of a core%n",
                        side == 0 ? "10" : "1,000",
                        Wire.megabytes(ProcessHandle.of(workers.get(side)).orElseThrow(), "VmRSS"),
                        (ticksOf(workers.get(side)) - before[side]) / (double) WATCHED.toSeconds());
            }
            compareReports(few, many, "queue");
            compareReports(few, many, "queue", "--json");
        }
    }

    /** A fifth of the tasks hold a result, and the others wait for the limit that the next one meets. */
    private static void fill(Installation side, QueueUser user, int tasks) throws IOException {
        Sandbox sandbox = side.sandbox();
        sandbox.write("README", "old\n");
        sandbox.commitAll();
        side.standIn("cursor-agent", "echo new > file\n" + CursorStream.answers("Done."));
        add(side, tasks / 5);
        for (int task = 1; task <= tasks / 5; task++) {
            user.await("q" + task, TaskState.DONE);
        }
        user.awaitNoWorker();
        side.standIn("cursor-agent", "echo half > file\n" + CursorStream.hitsLimit());
        add(side, tasks - tasks / 5);
        user.await("q" + tasks, TaskState.WAITING);
    }

    private static void add(Installation side, int tasks) {
        Path list = side.sandbox()
                .write(
                        side.sandbox().home().resolve("list.md"),
                        IntStream.range(0, tasks)
                                .mapToObj(task -> "- Move module " + task + " to the new logging API\n")
                                .collect(Collectors.joining()));
        CommandTimes.time(side, new Samples(), "queue", "add", "--write", "--unconfined", "--list", list.toString());
    }

    private static void compareReports(Installation few, Installation many, String... command) {
        Samples ofFew = new Samples();
        Samples ofMany = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            CommandTimes.time(few, ofFew, command);
            CommandTimes.time(many, ofMany, command);
        }
        System.out.printf(
                Locale.ROOT,
                "%s, ms: 10 tasks %.0f, 1,000 tasks %.0f (%.2fx)%n",
                String.join(" ", command),
                ofFew.median(),
                ofMany.median(),
                ofMany.median() / ofFew.median());
    }

    /** Returns the hundredths of a second that the process has spent, with those of the children that it has waited for. */
    private static long ticksOf(long pid) throws IOException {
        String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
        return List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)).subList(11, 15).stream()
                .mapToLong(Long::parseLong)
                .sum();
    }
}
