package dev.agentbridge.store;

import java.nio.file.Path;
import java.util.List;

/**
 * The format of the list that {@link Placeholders} keeps while a run lasts.
 *
 * @param absent the paths at which a placeholder may appear, and at which there was nothing before the run
 * @param folderNames the names of the empty folders that may appear anywhere below {@code root}
 * @param foldersBefore the folders with those names that were there before the run
 */
record PlaceholdersRecord(
        Integer format, List<Path> absent, Path root, List<String> folderNames, List<Path> foldersBefore) {}
