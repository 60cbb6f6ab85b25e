package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import dev.agentbridge.text.Excerpts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Starts this jar again, as a process that can outlive this one and its terminal. */
public final class Detached {
    private Detached() {}

    /**
     * Starts the process with this JVM's flags, variables and working directory. Returns the first line of its output
     * that matches {@code awaited}, and reads no further.
     */
    public static String start(List<String> arguments, byte[] stdin, Predicate<String> awaited, Environment environment)
            throws IOException {
        List<String> line = new ArrayList<>(Platform.detect(environment).newGroup());
        line.add(JavaProgram.java());
        line.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        line.addAll(List.of("-jar", JavaProgram.ownJar().toString()));
        line.addAll(arguments);
        Process process = new ProcessBuilder(
                        OperatingSystem.WINDOWS ? WindowsLaunch.arguments(line, environment) : line)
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
