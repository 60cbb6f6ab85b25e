package dev.agentbridge.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server's threads and open files, counted by kind. */
record ResourceUse(Map<String, Long> counts) {
    /** What the JVM opens once, on first use. */
    private static final Pattern LAZY_FILE = Pattern.compile(".*\\.jar|.*/lib/modules|/dev/u?random|/(proc|sys)/.*");

    private static final Pattern THREAD = Pattern.compile("\"(.*)\" #.*\\n.*\\n((?:\\t.*\\n)+)");

    static ResourceUse of(Sandbox sandbox, long pid) throws IOException {
        // Threads first, because the first dump makes the JVM open a socket for good.
        Stream<String> kinds = Stream.concat(threads(sandbox, pid).stream(), files(pid).stream());
        return new ResourceUse(kinds.collect(Collectors.groupingBy(kind -> kind, TreeMap::new, Collectors.counting())));
    }

    List<String> growthSince(ResourceUse before) {
        return counts.entrySet().stream()
                .filter(kind -> kind.getValue() > before.counts.getOrDefault(kind.getKey(), 0L))
                .map(kind -> "growth: " + kind.getKey() + " from " + before.counts.getOrDefault(kind.getKey(), 0L)
                        + " to " + kind.getValue())
                .toList();
    }

    @Override
    public String toString() {
        return total("thread") + " threads and " + total("descriptor") + " descriptors";
    }

    private long total(String prefix) {
        return counts.entrySet().stream()
                .filter(kind -> kind.getKey().startsWith(prefix))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private static List<String> files(long pid) throws IOException {
        List<String> kinds = new ArrayList<>();
        for (Path link : PrivateFiles.list(Path.of("/proc/" + pid + "/fd"))) {
            try {
                String target = Files.readSymbolicLink(link).toString();
                if (!LAZY_FILE.matcher(target).matches()) {
                    kinds.add("descriptor " + target.replaceAll(":\\[\\d+]", ""));
                }
            } catch (NoSuchFileException closedMeanwhile) {
                // So it is no leak.
            }
        }
        return kinds;
    }

    /**
     * Leaves out the idle threads of cached pools, which end by themselves within a minute, and one idle thread of each
     * other pool, since a timer starts with its first use.
     */
    private static List<String> threads(Sandbox sandbox, long pid) {
        Sandbox.Finished dump = sandbox.run(
                sandbox.command(List.of(
                        Sandbox.JAVA.resolveSibling("jcmd").toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-J-XX:+UseSerialGC",
                        "" + pid,
                        "Thread.print")),
                "");
        assertThat(dump.stdout()).as(dump.stderr()).contains("Full thread dump");
        List<String> kinds = new ArrayList<>();
        Set<String> pools = new HashSet<>();
        for (Matcher thread = THREAD.matcher(dump.stdout()); thread.find(); ) {
            String kind = "thread " + thread.group(1).replaceAll("[- ]\\S*\\d.*", "");
            String stack = thread.group(2);
            boolean idle = stack.contains("ThreadPoolExecutor.getTask");
            if (!idle || !(stack.contains("SynchronousQueue.poll") || pools.add(kind))) {
                kinds.add(kind);
            }
        }
        return kinds;
    }
}
