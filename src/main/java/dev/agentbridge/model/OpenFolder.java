package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;

/** Where a person can run and edit a held result. {@code marked} lists the files that got conflict markers there. */
public record OpenFolder(Path path, List<String> marked) {}
