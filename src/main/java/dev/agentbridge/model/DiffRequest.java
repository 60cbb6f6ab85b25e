package dev.agentbridge.model;

import java.time.Duration;
import java.util.List;

/**
 * Which page of a job's patch is wanted, and how long the caller can wait for the patch to be made.
 *
 * @param paths the files and folders to include; empty for all
 */
public record DiffRequest(List<String> paths, long offset, int maxBytes, Duration patience) {}
