package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Asks one of the system's own tools a question whose short answer we can do without. */
final class SystemTool {
    private SystemTool() {}

    /** Returns what the tool printed, or an empty string if it is missing or slow. */
    static String output(List<String> arguments, Duration patience) {
        ProcessBuilder builder = new ProcessBuilder(arguments).redirectError(Redirect.DISCARD);
        builder.environment().put("PATH", "/usr/bin:/bin");
        try {
            Process tool = builder.start();
            try {
                // A short answer fits into the pipe, so it can be read after the exit.
                return tool.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS)
                        ? new String(tool.getInputStream().readAllBytes(), UTF_8)
                        : "";
            } finally {
                tool.destroyForcibly();
            }
        } catch (IOException cannotStart) {
            return "";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return "";
        }
    }
}
