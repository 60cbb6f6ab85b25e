package dev.agentbridge.store;

import java.nio.file.Path;
import java.util.Map;

/**
 * The environment in which a task was added to the queue.
 *
 * @param variables all but those that hold secrets
 * @param secretMarks for each secret that an agent or a check would be given, a few digits of its hash
 */
public record ShellRecord(
        Integer format, Path workingDirectory, Map<String, String> variables, Map<String, String> secretMarks) {}
