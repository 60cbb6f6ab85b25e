package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;

/**
 * Where a person can run and edit a held result.
 *
 * @param path the counterpart of the job's directory, at or below {@code top}
 * @param marked the files that have conflict markers there
 * @param isBehind true if the workspace has changed since the folder was made
 */
public record OpenFolder(Path path, Path top, List<String> marked, boolean isBehind) {}
