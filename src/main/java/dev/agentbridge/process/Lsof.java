package dev.agentbridge.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Asks {@code lsof} where processes work, on a system that has no {@code /proc}. */
final class Lsof {
    private static final List<String> PLACES = List.of("/usr/sbin/lsof", "/usr/bin/lsof");

    /** A network disk that doesn't answer can stall {@code lsof}, and the processes are ended only afterwards. */
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private Lsof() {}

    /** Returns each process's working directory, or nothing if {@code lsof} is missing or slow. */
    static Map<Long, String> directoriesOf(List<Long> pids) {
        Map<Long, String> directories = new HashMap<>();
        long pid = 0;
        for (String field : fieldsOf(pids)) {
            if (field.matches("p[0-9]{1,18}")) {
                pid = Long.parseLong(field.substring(1));
            } else if (field.startsWith("n/")) {
                directories.put(pid, field.substring(1));
            }
        }
        return directories;
    }

    private static List<String> fieldsOf(List<Long> pids) {
        Optional<String> program = PLACES.stream()
                .filter(place -> Files.isExecutable(Path.of(place)))
                .findFirst();
        if (program.isEmpty() || pids.isEmpty()) {
            return List.of();
        }
        String list = pids.stream().map(String::valueOf).collect(Collectors.joining(","));
        return SystemTool.output(List.of(program.get(), "-n", "-P", "-a", "-d", "cwd", "-Fn", "-p", list), PATIENCE)
                .lines()
                .toList();
    }
}
