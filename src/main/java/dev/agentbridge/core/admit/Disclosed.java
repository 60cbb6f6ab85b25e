package dev.agentbridge.core.admit;

import dev.agentbridge.model.Brief;

/** A brief that an agent may get. Only {@link Disclosure} can make one, and an agent starts on nothing else. */
public final class Disclosed {
    private final Brief brief;

    Disclosed(Brief brief) {
        this.brief = brief;
    }

    public Brief brief() {
        return brief;
    }
}
