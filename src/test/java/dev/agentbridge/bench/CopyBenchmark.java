package dev.agentbridge.bench;

import dev.agentbridge.model.Cancellation;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.copy.Copies;
import dev.agentbridge.workspace.copy.Copy;
import dev.agentbridge.workspace.copy.WorkInCopy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** Times isolated jobs side by side, and a reused copy against {@code git worktree add}. */
final class CopyBenchmark {
    private static final int WARM_UPS = 2;
    private static final int ROUNDS = 5;

    private CopyBenchmark() {}

    static void run() throws IOException {
        sideBySide();
        double small = reuse(10_000);
        double large = reuse(100_000);
        System.out.printf(Locale.ROOT, "ten times the files cost %.1f times as much%n", large / small);
        longHistory();
    }

    private static void sideBySide() throws IOException {
        try (Installation installation = new Installation()) {
            Sandbox sandbox = installation.sandbox();
            packedRepository(sandbox, 10_000);
            installation.standIn("cursor-agent", "sleep 10; echo made > made-$$\n" + CursorStream.answers("Done."));
            McpClient client = McpClient.start(sandbox, installation.launcher(), "claude-code");
            for (String copies : List.of("new", "reused")) {
                double one = seconds(client, 1);
                double four = seconds(client, 4);
                System.out.printf(
                        Locale.ROOT,
                        "jobs of 10 s in %s copies: one %.1f s, four %.1f s, ratio %.2f%n",
                        copies,
                        one,
                        four,
                        four / one);
            }
        }
    }

    private static double seconds(McpClient client, int jobs) {
        long start = System.nanoTime();
        List<Integer> calls = IntStream.range(0, jobs)
                .mapToObj(job -> client.send("ask_cursor", "task", "Job " + job, "mode", "write", "isolate", true))
                .toList();
        for (int call : calls) {
            McpClient.Result result = client.result(call);
            if (!result.receipt().contains("landed from a private copy")) {
                throw new IllegalStateException(result.text());
            }
        }
        return (System.nanoTime() - start) / 1e9;
    }

    /** Before each round, the user has changed a hundred files and committed none. */
    private static double reuse(int files) throws IOException {
        try (Sandbox sandbox = new Sandbox().open()) {
            packedRepository(sandbox, files);
            Copies copies = new Workspaces(sandbox.environment(), new ProcessRunner(sandbox.environment())).copies();
            double first = ready(sandbox, copies, "first");
            Samples reused = new Samples();
            Samples worktree = new Samples();
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                for (int file = 0; file < files; file += files / 100) {
                    sandbox.write(SnapshotBenchmark.name(file), "round " + round + "\n");
                }
                double millis = ready(sandbox, copies, "round" + round);
                if (round >= 0) {
                    reused.add(millis);
                    long start = System.nanoTime();
                    sandbox.git("worktree", "add", "-q", "--detach", "../worktree" + round);
                    worktree.addMillisSince(start);
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "%d files: first copy %.0f ms, reused %.0f ms, git worktree add %.0f ms, ratio %.2f%n",
                    files,
                    first,
                    reused.median(),
                    worktree.median(),
                    reused.median() / worktree.median());
            return reused.median();
        }
    }

    /** A small tree with a large past, where the history is nearly all that a copy costs. */
    private static void longHistory() throws IOException {
        try (Sandbox sandbox = new Sandbox().open()) {
            SnapshotBenchmark.fillRepository(sandbox, 1_000, 0);
            Path past = sandbox.workspace().resolve("past");
            byte[] incompressible = new byte[50 << 20];
            Random random = new Random(1);
            for (int commit = 0; commit < 10; commit++) {
                random.nextBytes(incompressible);
                Files.write(past, incompressible);
                sandbox.git("-c", "core.compression=0", "add", "past");
                sandbox.git("commit", "-qm", "Past");
            }
            sandbox.git("rm", "-q", "past");
            sandbox.git("commit", "-qm", "Present");
            sandbox.git("-c", "core.compression=0", "repack", "-qad", "--window=0");
            Copies copies = new Workspaces(sandbox.environment(), new ProcessRunner(sandbox.environment())).copies();
            double first = ready(sandbox, copies, "first");
            Samples reused = new Samples();
            for (int round = -WARM_UPS; round < ROUNDS; round++) {
                sandbox.write(SnapshotBenchmark.name(0), "round " + round + "\n");
                sandbox.git("commit", "-qam", "Round");
                double millis = ready(sandbox, copies, "round" + round);
                if (round >= 0) {
                    reused.add(millis);
                }
            }
            System.out.printf(
                    Locale.ROOT,
                    "1000 files with 500 MB of history: first copy %.0f ms, reused %.0f ms, disk %d MB%n",
                    first,
                    reused.median(),
                    copies.use().get(0).bytes() >> 20);
        }
    }

    private static double ready(Sandbox sandbox, Copies copies, String job) {
        Copies.Wanted wanted = new Copies.Wanted(sandbox.workspace(), "", null);
        long start = System.nanoTime();
        try (Copy copy = copies.lend(wanted, 1, new Cancellation(), () -> {}).orElseThrow()) {
            WorkInCopy work = copy.begin(job, null, false, new Cancellation());
            double millis = (System.nanoTime() - start) / 1e6;
            work.changes();
            return millis;
        }
    }

    private static void packedRepository(Sandbox sandbox, int files) {
        SnapshotBenchmark.fillRepository(sandbox, files, 0);
        sandbox.git("gc", "-q");
    }
}
