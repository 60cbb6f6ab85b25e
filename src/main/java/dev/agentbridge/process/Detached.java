package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.text.Excerpts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts this jar again, as a process that can outlive this one and its terminal. */
public final class Detached {
    private static final String SERIAL_COLLECTOR = "-XX:+UseSerialGC";
    private static final List<String> SMALL_HEAP = List.of(
            SERIAL_COLLECTOR,
            "-Xms4m",
            "-XX:NewRatio=6",
            "-XX:-ShrinkHeapInSteps",
            "-XX:MinHeapFreeRatio=20",
            "-XX:MaxHeapFreeRatio=25",
            "-XX:MarkSweepDeadRatio=0");
    /** Little code is compiled, and the memory that the C library has kept is given back where the JVM can do that. */
    private static final List<String> SMALL_RUNTIME = List.of(
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:CompileThresholdScaling=20",
            "-XX:TrimNativeHeapInterval=10000");

    private Detached() {}

    /**
     * Starts the process with this JVM's flags, variables and working directory. Returns the first line of its output
     * that matches {@code awaited}, and reads no further.
     */
    public static String start(List<String> arguments, byte[] stdin, Predicate<String> awaited, Environment environment)
            throws IOException {
        return start(ownFlags(), null, arguments, stdin, awaited, environment);
    }

    /**
     * The same for a process that may wait for days. It gets a JVM that stays small, unless the user has tuned that
     * themselves, and it runs in the home directory, so that it keeps no project's folder in use.
     */
    public static String startToWait(List<String> arguments, Predicate<String> awaited, Environment environment)
            throws IOException {
        List<String> flags = new ArrayList<>(ownFlags());
        flags.removeIf(flag -> flag.startsWith("-Xms")
                || flag.startsWith("-XX:CompileThresholdScaling")
                || flag.equals(SERIAL_COLLECTOR));
        if (flags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use.*GC|-XX:.*Heap.*"))) {
            flags.addAll(SMALL_HEAP);
        }
        flags.addAll(0, SMALL_RUNTIME);
        return start(flags, environment.userHome(), arguments, new byte[0], awaited, environment);
    }

    private static List<String> ownFlags() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }

    private static String start(
            List<String> flags,
            @Nullable Path directory,
            List<String> arguments,
            byte[] stdin,
            Predicate<String> awaited,
            Environment environment)
            throws IOException {
        List<String> line = new ArrayList<>(Platform.detect(environment).newGroup());
        line.add(JavaProgram.java());
        line.addAll(flags);
        line.addAll(List.of("-jar", JavaProgram.ownJar().toString()));
        line.addAll(arguments);
        Process process = new ProcessBuilder(
                        OperatingSystem.WINDOWS ? WindowsLaunch.arguments(line, environment) : line)
                .directory(directory == null ? null : directory.toFile())
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(stdin);
        }
        StringBuilder said = new StringBuilder();
        try (BufferedReader out = process.inputReader(UTF_8)) {
            for (String text = out.readLine(); text != null; text = out.readLine()) {
                if (awaited.test(text)) {
                    return text;
                }
                said.append(text).append(' ');
            }
        }
        throw new IOException(Excerpts.oneLine(said.toString(), 500));
    }
}
