package dev.agentbridge.core;

import dev.agentbridge.config.Settings;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.store.CallLog;
import dev.agentbridge.store.LogRow;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The log that the settings name. One that can't be named or written costs a warning. */
record Logbook(Settings settings) {

    /** Null when there is no log to look in later. */
    CallLog.@Nullable Mark mark() {
        try {
            return new CallLog(settings.logFile()).mark();
        } catch (Refusal unnameable) {
            return null;
        }
    }

    void append(LogRow row, Warnings warnings) {
        warnings.attempt("write the log", () -> {
            try {
                new CallLog(settings.logFile()).append(row);
            } catch (Refusal unnameable) {
                throw new IOException(unnameable.getMessage(), unnameable);
            }
        });
    }
}
