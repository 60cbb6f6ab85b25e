package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What a short-lived helper program printed, and how it ended.
 *
 * @param exitCode -1 if the program timed out
 * @param stderr the start and the end of what it wrote to stderr
 */
@SuppressWarnings("ArrayRecordComponent") // Output can be large and binary, so it is neither copied nor decoded.
public record Captured(int exitCode, boolean timedOut, byte[] stdout, String stderr) {
    public boolean succeeded() {
        return exitCode == 0 && !timedOut;
    }

    public String stdoutText() {
        return new String(stdout, UTF_8);
    }
}
