package dev.agentbridge.agents;

import java.nio.file.Path;
import java.util.function.Predicate;

/**
 * The files that one of the user's settings files keeps an agent from reading.
 *
 * @param source the settings file, which a receipt names
 * @param covers tests a file's absolute path. The file need not exist, since a diff also shows deleted files
 */
public record Denial(Path source, Predicate<Path> covers) {}
