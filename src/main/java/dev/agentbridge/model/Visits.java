package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;

/**
 * Where an agent or a conversation has been.
 *
 * @param folders real paths of the folders in which something was named
 * @param searched the outermost folders in which anything at any depth may have been read
 */
public record Visits(List<Path> folders, List<Path> searched) {
    public static final Visits NONE = new Visits(List.of(), List.of());
}
