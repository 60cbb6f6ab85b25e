package dev.agentbridge.model;

import java.nio.file.Path;

/** The private copies of one workspace, and about how much disk they take. */
public record CopyUse(Path workspace, int copies, long bytes) {}
