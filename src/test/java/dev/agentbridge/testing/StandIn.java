package dev.agentbridge.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A shell script in the place of a vendor's CLI. Each call first reads stdin to its end and records it, with the
 * arguments and the environment. The script sees {@code $CALL} (that record's directory, where {@code $CALL/stdin} is
 * the prompt) and {@code $N} (1 for the first call).
 */
public final class StandIn {
    private final Path executable;
    private final Path records;

    StandIn(Path executable, Path records, String script) {
        this.executable = executable;
        this.records = records;
        try {
            Files.createDirectories(records);
            Path draft =
                    Files.writeString(executable.resolveSibling(executable.getFileName() + ".draft"), """
                    #!/bin/sh
                    %s
                    RECORDS=%s
                    N=1
                    while [ -d "$RECORDS/$N" ] || ! mkdir "$RECORDS/$N" 2>/dev/null; do
                      [ -d "$RECORDS" ] || exit 1
                      N=$((N + 1))
                    done
                    CALL="$RECORDS/$N"
                    echo $$ > "$CALL/pid"
                    pwd -P > "$CALL/cwd"
                    printf '%%s\\0' "$@" > "$CALL/argv"
                    env > "$CALL/env"
                    cat > "$CALL/stdin"
                    : > "$CALL/ready"
                    %s
                    """.formatted(
                                    versionAnswer(executable, script)
                                            + probeAnswer(executable)
                                            + capsAnswer(executable, script),
                                    quote(records),
                                    script));
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwx------"));
            Files.move(draft, executable, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each write asks Codex for its version first. That is no call to record, unless the script deals with it. */
    private static String versionAnswer(Path executable, String script) {
        return executable.endsWith("codex") && !script.contains("--version")
                ? "[ \"$1\" = --version ] && { echo codex-cli 0.177.3; exit 0; }"
                : "";
    }

    /** A confined write first tries Codex's sandbox. Claude's is tried with the real bubblewrap, and needs no answer. */
    private static String probeAnswer(Path executable) {
        return executable.endsWith("codex")
                ? "\ncase \"$1 $3\" in 'sandbox permissions.agent-bridge-probe='*) exit 0;; esac"
                : "";
    }

    /** Codex and Claude are also asked for their caps. The answer is empty, unless the script deals with that. */
    private static String capsAnswer(Path executable, String script) {
        if (executable.endsWith("claude") && !script.contains("get_usage")) {
            // Only that question has this flag in second place.
            return "\n[ \"$2\" = --no-session-persistence ] && exit 0";
        }
        return executable.endsWith("codex") && !script.contains("app-server")
                ? "\n[ \"$1\" = app-server ] && exit 0"
                : "";
    }

    /** Script text that prints each of these as a line. */
    public static String print(Object... lines) {
        return Stream.of(lines)
                .map(line -> "printf '%s\\n' " + quote(line) + "\n")
                .collect(Collectors.joining());
    }

    /** Script text that waits until the test creates this file, or removes its directory. */
    public static String waitFor(Path gate) {
        return "while [ ! -e " + quote(gate) + " ] && [ -d " + quote(gate.getParent()) + " ]; do sleep 0.05; done\n";
    }

    public static String quote(Object text) {
        return "'" + text.toString().replace("'", "'\\''") + "'";
    }

    public Path executable() {
        return executable;
    }

    /** The calls that have read their prompt, oldest first. */
    public List<Call> calls() {
        return IntStream.iterate(1, n -> Files.isDirectory(records.resolve("" + n)), n -> n + 1)
                .mapToObj(n -> new Call(records.resolve("" + n)))
                .filter(call -> Files.exists(call.directory().resolve("ready")))
                .toList();
    }

    /** Waits for the call with this number, counted from 1. */
    public Call call(int number) {
        Path directory = records.resolve("" + number);
        Waits.untilExists(directory.resolve("ready"));
        return new Call(directory);
    }

    public record Call(Path directory) {
        public List<String> arguments() {
            return List.of(read("argv").split("\0", 0));
        }

        public String stdin() {
            return read("stdin");
        }

        public Path workingDirectory() {
            return Path.of(read("cwd").strip());
        }

        public long pid() {
            return Long.parseLong(read("pid").strip());
        }

        public Map<String, String> environment() {
            Map<String, String> variables = new TreeMap<>();
            read("env")
                    .lines()
                    .map(line -> line.split("=", 2))
                    .filter(pair -> pair.length == 2)
                    .forEach(pair -> variables.put(pair[0], pair[1]));
            return variables;
        }

        /** Any file that the script wrote under {@code $CALL}. */
        public String read(String name) {
            try {
                return Files.readString(directory.resolve(name));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
