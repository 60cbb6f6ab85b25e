package dev.agentbridge.agents.claude;

import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Compares versions of Claude Code. */
final class ClaudeVersion {
    /** The first version in which a plugin can ask where the conversation's file is, and so the oldest that ours runs on. */
    static final String OLDEST_FOR_PLUGIN = "2.1.326";

    private static final Pattern NUMBER = Pattern.compile("\\d{1,6}\\.\\d{1,6}\\.\\d{1,6}");

    private ClaudeVersion() {}

    /** False if the text names no version. */
    static boolean predatesPlugin(String text) {
        Matcher version = NUMBER.matcher(text);
        return version.find() && Arrays.compare(parts(version.group()), parts(OLDEST_FOR_PLUGIN)) < 0;
    }

    private static int[] parts(String version) {
        return Stream.of(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    }
}
