package dev.agentbridge.agents.host;

import dev.agentbridge.disk.IoErrors;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;

/** One part of the set-up. Its failure is reported, and doesn't stop the other parts. */
@FunctionalInterface
public interface Step {
    Finding run() throws IOException;

    static Finding attempt(String subject, String fix, Step step) {
        return attemptIfNeeded(subject, fix, () -> Optional.of(step.run())).orElseThrow();
    }

    /** Like {@link #attempt}, for a step that reports nothing when it finds nothing to do. */
    static Optional<Finding> attemptIfNeeded(String subject, String fix, IOSupplier<Optional<Finding>> step) {
        try {
            return step.get();
        } catch (Refusal e) {
            return Optional.of(Finding.failed(subject, e.getMessage(), fix));
        } catch (IOException e) {
            return Optional.of(Finding.failed(subject, IoErrors.describe(e), fix));
        }
    }
}
