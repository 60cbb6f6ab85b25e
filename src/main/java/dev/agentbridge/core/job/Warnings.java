package dev.agentbridge.core.job;

import dev.agentbridge.disk.IoErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IORunnable;
import org.slf4j.LoggerFactory;

/**
 * The warnings in a job's receipt, from any of its attempts. A failure to store or log something only adds a line here,
 * so that the user still gets the answer.
 */
public final class Warnings {
    private final Map<String, String> byPurpose = new LinkedHashMap<>();

    /**
     * Tries a write, and returns whether it worked.
     *
     * @param purpose completes the warning "Could not ..."
     */
    public boolean attempt(String purpose, IORunnable write) {
        try {
            write.run();
            return true;
        } catch (IOException | UncheckedIOException e) {
            add(purpose, e);
            return false;
        }
    }

    /** A sentence that is added twice is shown once. */
    public synchronized void add(String sentence) {
        byPurpose.putIfAbsent(sentence, "Warning: " + sentence);
    }

    private synchronized void add(String purpose, Exception cause) {
        String warning = "Could not " + purpose + " (" + IoErrors.describe(cause) + ").";
        if (byPurpose.putIfAbsent(purpose, "Warning: " + warning) == null) {
            LoggerFactory.getLogger(Warnings.class).warn(warning);
        }
    }

    public synchronized List<String> lines() {
        return List.copyOf(byPurpose.values());
    }
}
