package dev.agentbridge.model;

import org.jspecify.annotations.Nullable;

/**
 * One page of a long text.
 *
 * @param next the offset of the following page, or null on the last
 */
public record Page(String text, long offset, @Nullable Long next, long total) {}
