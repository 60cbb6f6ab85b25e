package dev.agentbridge.model;

import org.jspecify.annotations.Nullable;

/**
 * One page of a job's patch, with nothing withheld yet. Offsets count bytes.
 *
 * @param next the offset of the following page, or null on the last
 */
public record DiffPage(
        Gathered.Diff diff, long offset, @Nullable Long next, long total) {}
