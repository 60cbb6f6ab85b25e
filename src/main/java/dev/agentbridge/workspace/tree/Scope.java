package dev.agentbridge.workspace.tree;

import java.io.IOException;

/** Which paths a scan reads. */
public interface Scope {
    Decision judge(BytePath name, Stat stat) throws IOException;

    /** Returns false to skip a nested repository. The scan calls this before it judges any path in that repository. */
    default boolean enter(BytePath repository) throws IOException {
        return true;
    }

    enum Decision {
        /** Store the path's content in the snapshot. */
        COVER,
        /** Store the content, but keep it out of patches. */
        WITHHOLD,
        /** Like {@code WITHHOLD} while the limits for ignored files allow, and otherwise like {@code SKIP}. */
        WITHHOLD_IF_ROOM,
        /** Note only that the path exists. */
        SKIP
    }
}
