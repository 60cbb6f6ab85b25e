package dev.agentbridge.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Measures the installed launcher beside a Node bridge, on Linux. Arguments name the parts to run; none means all. */
public final class Benchmark {
    private Benchmark() {}

    private interface Part {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, Part> parts = new LinkedHashMap<>();
        parts.put("peer", PeerComparison::run);
        parts.put("stream", StreamLatency::run);
        parts.put("flood", FloodMemory::run);
        parts.put("aged", AgedHome::run);
        parts.put("commands", CommandTimes::run);
        parts.put("choice", ChoiceCost::run);
        parts.put("handoff", HandOffCost::run);
        parts.put("feature", FeatureCost::run);
        parts.put("hooks", HookCost::run);
        parts.put("snapshots", () -> SnapshotBenchmark.main(new String[0]));
        parts.put("disclosure", DisclosureCost::run);
        parts.put("copies", CopyBenchmark::run);
        parts.put("queue", QueueCost::run);
        System.out.printf(
                "Java %s, %d cores%n", Runtime.version(), Runtime.getRuntime().availableProcessors());
        for (String name : arguments.length == 0 ? parts.keySet() : List.of(arguments)) {
            System.out.printf("%n== %s%n", name);
            Objects.requireNonNull(parts.get(name), () -> "The parts are " + parts.keySet())
                    .run();
        }
    }
}
