package dev.agentbridge.process;

import java.util.function.Predicate;

/**
 * How to treat a supervised program.
 *
 * @param mergeStderr true to send stderr to the line handler along with stdout
 * @param sparedOnNormalEnd matches the command lines of the processes that are left running, with their descendants,
 *     when the program ends normally
 */
public record Supervision(int maxStderrBytes, boolean mergeStderr, Predicate<String> sparedOnNormalEnd) {}
