package dev.agentbridge.install;

import dev.agentbridge.agents.host.Finding;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The place that decides the {@code PATH} of the user's next terminal. Our folder goes last there. If it came before
 * npm's, {@code agent-bridge install} after an upgrade with npm would run the old version, and install that again.
 */
sealed interface UsersPath permits ShellProfiles, WindowsPath {
    /** Says in a sentence what {@link #add} would change, or is empty if we don't know how to change it. */
    Optional<String> change();

    /** True if an earlier install has added the folder. */
    boolean wasAdded() throws IOException;

    void add(Consumer<Finding> report) throws IOException;

    /** Takes back what {@link #add} did, and leaves all else as it is. */
    void remove(Consumer<Finding> report) throws IOException;
}
