package dev.agentbridge.store;

import java.net.URI;

/** The format of {@code place.json}: the folder outside the state directory that holds one private copy. */
public record CopyPlaceRecord(Integer format, URI folder) {}
