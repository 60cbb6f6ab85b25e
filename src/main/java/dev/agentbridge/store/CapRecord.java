package dev.agentbridge.store;

import dev.agentbridge.model.CapUse;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link CapUse}. */
record CapRecord(String window, double share, @Nullable Instant resetsAt) {
    static CapRecord of(CapUse cap) {
        return new CapRecord(cap.window(), cap.share(), cap.resetsAt());
    }

    CapUse read() {
        return new CapUse(window, share, resetsAt);
    }
}
