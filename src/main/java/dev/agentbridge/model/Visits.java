package dev.agentbridge.model;

import java.nio.file.Path;
import java.util.List;

/**
 * The folders in which an agent or a conversation may have read files.
 *
 * @param folders the real paths of the folders in which it named a file or folder
 * @param searched the outermost folders in which anything at any depth may have been read
 */
public record Visits(List<Path> folders, List<Path> searched) {
    public static final Visits NONE = new Visits(List.of(), List.of());
}
