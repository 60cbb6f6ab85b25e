package dev.agentbridge.docs;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Gives each job and session of a page an id that is the same in every run. So a command on the page can name a job
 * that an earlier output showed, and an output that names the wrong job is noticed.
 */
final class SampleIds {
    private static final Pattern JOB = Pattern.compile("\\b([a-z0-9]{8})-[a-z0-9]{6}\\b");
    private static final Pattern SESSION = Pattern.compile("\\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\b");

    private final Map<String, String> samples = new HashMap<>();
    private final Random jobs;
    private final Random sessions;
    private long lastStart = Long.parseLong("my39xcui", 36);

    SampleIds(String page) {
        jobs = new Random(page.hashCode());
        sessions = new Random(page.hashCode());
    }

    String inOutput(String output) {
        String text = JOB.matcher(output)
                .replaceAll(id ->
                        isRecent(id.group(1)) ? samples.computeIfAbsent(id.group(), real -> nextJob()) : id.group());
        return SESSION.matcher(text).replaceAll(id -> samples.computeIfAbsent(id.group(), real -> nextSession()));
    }

    /** Returns the command with the real ids. A session that no output has shown is one that the set-up made. */
    String realIn(String command) {
        SESSION.matcher(command)
                .results()
                .filter(id -> !samples.containsValue(id.group()))
                .forEach(id -> samples.putIfAbsent(id.group(), id.group()));
        String real = command;
        for (Map.Entry<String, String> id : samples.entrySet()) {
            real = real.replace(id.getValue(), id.getKey());
        }
        return real;
    }

    /** A job's id starts with the time, which tells it from two words with a hyphen. */
    private static boolean isRecent(String time) {
        return Math.abs(Long.parseLong(time, 36) - System.currentTimeMillis())
                < Duration.ofHours(1).toMillis();
    }

    private String nextJob() {
        lastStart += jobs.nextInt(600_000);
        return Long.toString(lastStart, 36) + "-"
                + Long.toString(jobs.nextLong(Long.parseLong("100000", 36), Long.parseLong("zzzzzz", 36)), 36);
    }

    private String nextSession() {
        byte[] name = new byte[16];
        sessions.nextBytes(name);
        return UUID.nameUUIDFromBytes(name).toString();
    }
}
