package dev.agentbridge.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs Jazzer on each target in turn: {@code Fuzz SECONDS [TARGET...]}. Exits 1 when any has a finding. */
public final class Fuzz {
    private static final Path OUTPUT = Path.of("target/fuzz");

    private Fuzz() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        int seconds = Integer.parseInt(arguments[0]);
        List<FuzzTarget> targets = arguments.length == 1
                ? List.of(FuzzTarget.values())
                : Stream.of(arguments)
                        .skip(1)
                        .map(name -> FuzzTarget.valueOf(name.toUpperCase(Locale.ROOT)))
                        .toList();
        boolean clean = true;
        for (FuzzTarget target : targets) {
            clean &= fuzz(target, seconds);
        }
        System.exit(clean ? 0 : 1);
    }

    private static boolean fuzz(FuzzTarget target, int seconds) throws IOException, InterruptedException {
        Path directory = OUTPUT.resolve(target.name().toLowerCase(Locale.ROOT));
        Path corpus = Files.createDirectories(directory.resolve("corpus"));
        // Jazzer halts the JVM, so a target can't clear up after itself.
        Path temp = Files.createDirectories(directory.resolve("tmp")).toAbsolutePath();
        Path log = directory.resolve("jazzer.log");
        List<String> command = new ArrayList<>(List.of(
                Sandbox.JAVA.toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:-OmitStackTraceInFastThrow",
                // Jazzer switches assertions on. One of tomlj's own fails on a broken header that users get a proper
                // error for.
                "-da:org.tomlj...",
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.type.getName(),
                "--instrumentation_includes=dev.agentbridge.**",
                "--custom_hook_includes=dev.agentbridge.**",
                "--reproducer_path=" + temp,
                "-artifact_prefix=" + directory + "/",
                "-max_total_time=" + seconds,
                "-max_len=8192",
                // Generous, because the first input pays for instrumenting every class.
                "-timeout=120",
                "-seed=1",
                "-print_final_stats=1",
                corpus.toString()));
        target.seedDirectories.forEach(seeds -> command.add(seeds.toString()));
        int exitCode = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor();
        PrivateFiles.deleteTree(temp);
        Matcher inputs =
                Pattern.compile("number_of_executed_units: (\\d+)").matcher(new String(Files.readAllBytes(log), UTF_8));
        System.out.printf(
                "%-7s %9s inputs, %s%n",
                target, inputs.find() ? inputs.group(1) : "?", exitCode == 0 ? "no finding" : "FAILED: see " + log);
        return exitCode == 0;
    }
}
