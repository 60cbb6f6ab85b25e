package dev.agentbridge.model;

import java.nio.file.Path;

/** The number of private copies of one workspace, and roughly how much disk space they take. */
public record CopyUse(Path workspace, int copies, long bytes) {}
