package dev.agentbridge.workspace.tree;

import java.io.IOException;

/** Which paths a scan reads. */
public interface Scope {
    Decision judge(BytePath name, Stat stat);

    /** Comes before anything in a repository below the root is judged. False skips it. */
    default boolean enter(BytePath repository) throws IOException {
        return true;
    }

    enum Decision {
        COVER,
        /** Cover it, and keep its content out of patches. */
        WITHHOLD,
        WITHHOLD_IF_ROOM,
        SKIP
    }
}
