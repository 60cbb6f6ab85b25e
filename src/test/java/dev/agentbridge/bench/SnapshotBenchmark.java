package dev.agentbridge.bench;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.Footprint;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.workspace.Workspaces;
import dev.agentbridge.workspace.recording.Recording;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Times both snapshots of a run that edits three files, against one {@code git status} of the same tree. The arguments
 * are the numbers of files; the default is 10,000 and 100,000, and 10,000 again beside an ignored folder of 100,000.
 */
public final class SnapshotBenchmark {
    private static final int WARM_UPS = 5;
    private static final int ROUNDS = 15;

    private SnapshotBenchmark() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("files         cold ms  snapshots ms  git status ms  to status  to first size");
        double first = 0;
        for (String files : arguments.length == 0
                ? new String[] {"10000", "100000", "10000+100000", "10000+0+100000"}
                : arguments) {
            try (Sandbox sandbox = new Sandbox().open()) {
                String[] sizes = (files + "+0+0").split("\\+", 0);
                // The third number counts ignored files that are no dependencies, which each write lists.
                for (int i = 0; i < Integer.parseInt(sizes[2]); i++) {
                    sandbox.write("data/" + name(i), "ignored\n");
                }
                Times times = measure(sandbox, Integer.parseInt(sizes[0]), Integer.parseInt(sizes[1]));
                first = first == 0 ? times.snapshots() : first;
                System.out.printf(
                        Locale.ROOT,
                        "%-14s %6.0f %13.1f %14.1f %10.1f %14.1f%n",
                        files,
                        times.cold(),
                        times.snapshots(),
                        times.status(),
                        times.snapshots() / times.status(),
                        times.snapshots() / first);
            }
        }
    }

    static void fillRepository(Sandbox sandbox, int files, int ignored) {
        for (int i = 0; i < files; i++) {
            sandbox.write(name(i), ("line of file " + i + "\n").repeat(40));
        }
        for (int i = 0; i < ignored; i++) {
            sandbox.write("node_modules/" + name(i), "ignored\n");
        }
        sandbox.write(".gitignore", "target/\nnode_modules/\ndata/\n.env\n");
        sandbox.write(".env", "ignored\n");
        sandbox.write("target/output", "ignored\n");
        sandbox.git("init", "-q");
        sandbox.git("config", "gc.auto", "0");
        sandbox.commitAll();
    }

    private static Times measure(Sandbox sandbox, int files, int ignored) throws IOException, InterruptedException {
        fillRepository(sandbox, files, ignored);
        Workspaces workspaces = new Workspaces(sandbox.environment(), new ProcessRunner(sandbox.environment()));
        double cold = snapshots(sandbox, workspaces, "cold");
        double[] snapshots = new double[WARM_UPS + ROUNDS];
        double[] status = new double[WARM_UPS + ROUNDS];
        for (int round = 0; round < snapshots.length; round++) {
            snapshots[round] = snapshots(sandbox, workspaces, "round-" + round);
            status[round] = status(sandbox);
        }
        return new Times(cold, median(snapshots), median(status));
    }

    private static double snapshots(Sandbox sandbox, Workspaces workspaces, String job) {
        long start = System.nanoTime();
        Recording recording = workspaces.begin(job, sandbox.workspace());
        for (int i = 0; i < 3; i++) {
            sandbox.write(name(i * 30), job + "\n");
        }
        Changes changes = recording.finish(new Footprint(true, Set.of("module0"), List.of()));
        double millis = (System.nanoTime() - start) / 1e6;
        if (changes.files().size() != 3) {
            throw new IllegalStateException("The snapshots are wrong: " + changes);
        }
        return millis;
    }

    static double status(Sandbox sandbox) throws IOException, InterruptedException {
        ProcessBuilder git = sandbox.command(List.of("git", "status")).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        git.start().waitFor();
        return (System.nanoTime() - start) / 1e6;
    }

    static String name(int file) {
        return "module" + file / 1000 + "/package" + file / 20 % 50 + "/File" + file + ".txt";
    }

    private static double median(double[] rounds) {
        return Arrays.stream(rounds).skip(WARM_UPS).sorted().toArray()[ROUNDS / 2];
    }

    private record Times(double cold, double snapshots, double status) {}
}
