package dev.agentbridge.agents;

import dev.agentbridge.process.Confinement;
import java.nio.file.Path;
import java.util.Optional;

/** The sandbox in which a vendor's CLI runs a {@linkplain dev.agentbridge.model.Brief#confined confined} write. */
public interface WriteSandbox {

    /** What a receipt calls it, such as "Acme's sandbox". */
    String name();

    /**
     * Tries the sandbox without calling a model. Returns why it can't confine a write in this directory, and what the
     * user can do about that, in whole sentences. It may start programs, so it can take seconds.
     */
    Optional<String> fault(Path directory);

    /** Returns what the check of a confined write in this directory may read, write and reach. */
    Confinement forCheck(Path directory);
}
